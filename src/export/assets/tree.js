/*
 * A sheet as a tree. A node has an `id`, a `name`, `labels`, a `width` in the flame graph and, unless it only leads to
 * others, a `row` and a `shape` as page/rows.c writes them.
 */
/* global contents, blockOf, remembered, cellText */
/* exported treeOf, titlesOf, cellOf, numberOf, lineage, largest, nodesNamed, heatOf, hottestOf, walk, callsOf */
/* exported isRecursive */

const FIRST_VALUE = 3;
const FIRST_STYLE = 2;
const SMALL_TREE = 200;
const FEW = 0.1;
const EMPTY_TABLE = {sheets: [], nodes: [], labels: [], shapes: []};

function cellOf(node, column) {
    if (!node.row || !column) return {};
    return {style: node.shape[FIRST_STYLE + column.index], value: node.row[FIRST_VALUE + column.index]};
}

/* NaN where the cell is empty. */
function numberOf(node, column) {
    return column && node.row && node.shape[FIRST_STYLE + column.index] ? +node.row[FIRST_VALUE + column.index] : NaN;
}

const callsOf = (tree, node) => node.row?.slice(FIRST_VALUE + tree.columnCount) ?? [];

/* From the outermost node down to this one. */
function lineage(node) {
    const nodes = [];
    for (; node?.parent; node = node.parent) nodes.push(node);
    return nodes.reverse();
}

/* `visit` returns false to pass over what lies below. */
function walk(nodes, visit, childrenOf = (node) => node.children) {
    for (const node of nodes) {
        if (visit(node) !== false) walk(childrenOf(node), visit, childrenOf);
    }
}

/* The first of the largest. */
function largest(nodes, sizeOf) {
    let [best, most] = [nodes[0], -Infinity];
    for (const node of nodes) {
        const size = sizeOf(node);
        if (size > most) [best, most] = [node, size];
    }
    return best;
}

/* What a node has of its own: time, or in a comparison the change of the leading metric. */
function heatOf(tree, node) {
    const {change, median, figure} = tree.column;
    if (contents.isComparison) return (node.shape?.[0] === tree.title && Math.abs(numberOf(node, change))) || 0;
    return tree.hasParts ? node.own : numberOf(node, median ?? figure) || 0;
}

const hottestOf = (tree, nodes) => largest(nodes, (node) => (node.row ? heatOf(tree, node) : -Infinity));

/* The time of a recursive call is in the outermost one's. */
function isRecursive(node) {
    for (let outer = node.parent; outer?.parent; outer = outer.parent) {
        if (outer.name === node.name) return true;
    }
    return false;
}

/* All nodes with the name and the labels of `like`, which may be of another tree. */
function nodesNamed(tree, like) {
    const index = remembered(tree, "names", 0, () => {
        const named = [];
        for (const node of tree.nodes) (named[node.name] ??= []).push(node);
        return named;
    });
    return (index[like.name] ?? []).filter((node) => node.labels.text === like.labels.text);
}

function plantNodes(table, sheet, labelSets) {
    const root = {depth: 0, children: [], width: 0};
    const [nodes, firsts, repeats] = [[], new Array(table.nodes.length / 3), new Map()];
    const add = (number) => {
        const above = table.nodes[3 * number];
        const parent = above < 0 ? root : (firsts[above] ?? add(above));
        const [name, labels] = [table.nodes[3 * number + 1], labelSets[table.nodes[3 * number + 2]]];
        const id = firsts[number] ? `${number}-${nodes.length}` : String(number);
        const node = {
            id,
            name,
            labels,
            parent,
            depth: parent.depth + 1,
            children: [],
            row: null,
            shape: null,
            own: 0,
            width: 0,
        };
        if (firsts[number]) repeats.set(id, node);
        firsts[number] ??= node;
        parent.children.push(node);
        nodes.push(node);
        return node;
    };
    for (const row of sheet.rows) {
        const node = firsts[row[0]]?.row === null ? firsts[row[0]] : add(row[0]);
        node.row = row;
        node.shape = table.shapes[row[1]];
    }
    return {root, nodes, find: (id) => (/^\d+$/.test(id) ? firsts[id] : repeats.get(id))};
}

/* Self times hold each moment once. Where --top or --filter hides rows, what is left of them is their parent's sum. */
function weigh({nodes, column}) {
    const keepsHidden = !contents.isWhole && !contents.isFlat;
    for (let index = nodes.length; index-- > 0;) {
        const node = nodes[index];
        const counted = numberOf(node, column.counted);
        node.own = Math.max(counted * numberOf(node, column.self) || 0, 0);
        node.width = Math.max(node.width + node.own, keepsHidden ? counted * numberOf(node, column.sum) || 0 : 0);
        node.parent.width += node.width;
    }
}

/* In letters; 0 if people would see nothing in it. */
function columnWidth(nodes, column) {
    let [least, most, letters] = [null, null, 0];
    for (const node of nodes) {
        const style = node.shape?.[FIRST_STYLE + column.index];
        if (!style || style.isHidden) continue;
        const value = node.row[FIRST_VALUE + column.index];
        column.isWords = style.kind === "text";
        const size = column.isWords ? value.length : Math.abs(value);
        if (!most || size > most.size) most = {style, value, size};
        if (size > 0 && (!least || size < least.size)) least = {style, value, size};
        letters = style.kind === "quantity" ? 7 + style.sign.length : letters;
    }
    return most ? Math.max(letters, cellText(most).length, cellText(least ?? most).length, 1) : 0;
}

/* The few rows that a compiler's processes share are not worth two columns. The details have their figures. */
function isSeldomUsed({nodes, root}, column) {
    if (column.key !== "threads" && column.key !== "imbalance") return false;
    const users = nodes.filter((node) => cellOf(node, column).style?.isHidden === false);
    const isPlain = (node) => cellOf(node, column).style?.isHidden;
    const own = users.reduce((sum, node) => sum + node.own, 0);
    return users.length < FEW * nodes.length && own < FEW * root.width && nodes.some(isPlain);
}

/* Labels that differ get a column each, and the others are said once. */
function describeLabels(root) {
    const sets = [...new Set(root.children.map((node) => node.labels))];
    const keys = [...new Set(sets.flatMap((set) => [...set.values.keys()]))];
    const differs = (key) => sets.some((set) => set.values.get(key) !== sets[0].values.get(key));
    const columnOf = (label) => {
        const letters = sets.reduce((most, set) => Math.max(most, set.values.get(label)?.length ?? 0), 1);
        return {key: `=${label}`, header: label, label, isWords: true, letters};
    };
    const shared = keys.filter((key) => !differs(key)).map((key) => `${key}=${sets[0].values.get(key)}`);
    return {labelKeys: keys, labelColumns: keys.filter(differs).map(columnOf), sharedLabels: shared.join(", ")};
}

function growTree(table, sheet, scope) {
    const labelSets = table.labels.map((pairs) => {
        const kept = pairs.filter(([key]) => key !== scope.key);
        return {values: new Map(kept), text: kept.map((pair) => pair.join("=")).join(", ")};
    });
    const columns = sheet.columns.map(([key, header], index) => ({key, header, index}));
    const tree = {...sheet, ...plantNodes(table, sheet, labelSets), columnCount: columns.length};
    tree.column = Object.fromEntries(columns.map((column) => [column.key, column]));
    tree.figure = tree.column.change ?? tree.column.sum;
    if (tree.hasParts) weigh(tree);
    if (tree.isUnordered) {
        for (const node of [tree.root, ...tree.nodes]) {
            if (node.children.length > 1) node.children.sort((left, right) => right.width - left.width);
        }
    }
    for (const column of columns) column.letters = column.header === null ? 0 : columnWidth(tree.nodes, column);
    const metrics = [...new Set(sheet.rows.map((row) => table.shapes[row[1]][0]))];
    const letters = metrics.reduce((most, metric) => Math.max(most, metric.length), 0);
    const metricColumns =
        metrics.length > 1 || sheet.isMixed ? [{key: "metric", header: "metric", isWords: true, letters}] : [];
    Object.assign(tree, describeLabels(tree.root));
    tree.allColumns = [...tree.labelColumns, ...metricColumns, ...columns.filter((column) => column.letters > 0)];
    tree.columns = tree.allColumns.filter((column) => !isSeldomUsed(tree, column));
    tree.nests = tree.nodes.length > tree.root.children.length;
    tree.opens = () => tree.nodes.length <= SMALL_TREE;
    return tree;
}

/* `kind` is "own", "flat" or "lines", and its block has been loaded. A sheet that the scope lacks has no nodes. */
function treeOf(scope, kind, title) {
    const table = blockOf(scope[kind]) ?? EMPTY_TABLE;
    const sheet = table.sheets.find((other) => other.title === title) ?? {title, columns: [], rows: []};
    return remembered(sheet, "tree", 0, () => growTree(table, sheet, scope));
}

/* The leading metric comes first. */
function titlesOf(scope) {
    const {sheets} = blockOf(scope.own);
    return [...sheets].sort((left, right) => (right.leads ?? 0) - (left.leads ?? 0)).map((sheet) => sheet.title);
}
