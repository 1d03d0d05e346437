/*
 * The trees that the script derives from the top-down one: bottom up, and a name's callers and callees. They only add
 * up sums, counts and variances. A node stands for `parts`, each of which is a row (`origin`) that has been followed as
 * far as the node `at`. Children are made on demand, since a whole inverted tree is many times the size of its source.
 */
/* global contents, remembered, cellOf, numberOf, lineage, nodesNamed, isRecursive */
/* exported bottomUpOf, relativesOf */

class Merged {
    constructor(tree, parent, parts) {
        Object.assign(this, {tree, parent, parts, depth: parent ? parent.depth + 1 : 0});
        this.name = parts[0]?.at.name;
        this.labels = parts[0]?.at.labels;
        this.own = this.width = parts.reduce((sum, {origin}) => sum + origin[tree.measure], 0);
    }

    get id() {
        return `${this.parts[0].origin.id}.${this.depth}`;
    }

    get children() {
        return (this.known ??= this.group(this.parent ? this.parts.flatMap(this.tree.step) : this.parts));
    }

    group(parts) {
        const byLabels = new Map();
        for (const part of parts) {
            const {name, labels} = part.at;
            if (!byLabels.has(labels)) byLabels.set(labels, new Map());
            const groups = byLabels.get(labels);
            if (groups.has(name)) groups.get(name).push(part);
            else groups.set(name, [part]);
        }
        return [...byLabels.values()].flatMap((groups) =>
            [...groups.values()]
                .map((group) => new Merged(this.tree, this, group))
                .sort((left, right) => right.width - left.width),
        );
    }

    get cells() {
        return (this.sums ??= this.tree.sums.map((column) => column.add(this)));
    }

    get row() {
        return [null, null, null, ...this.cells.map((cell) => cell.value)];
    }

    get shape() {
        return [...this.tree.metric, ...this.cells.map((cell) => cell.style)];
    }
}

/* Errors add as their squares do, and a sum is an estimate if any of its terms is. */
function addUp(node, column, isError) {
    let [style, value] = [null, 0];
    for (const {origin} of node.parts) {
        const cell = cellOf(origin, column);
        if (!cell.style) continue;
        if (!style || cell.style.sign.length > style.sign.length) style = cell.style;
        value += isError ? cell.value ** 2 : +cell.value;
    }
    return {style: style && {...style, isHidden: false}, value: isError ? Math.sqrt(value) : value};
}

function summed(base, key, header, isError = false) {
    const source = base.column[key];
    const letters = Math.max(source.letters + 2, 9);
    const isUsed = base.nodes.some((node) => cellOf(node, source).style);
    return isUsed && {key, header, letters, add: (node) => addUp(node, source, isError)};
}

function fraction(key, header, figureOf, wholeOf) {
    const add = (node) => {
        const {style, value} = figureOf(node);
        const part = value / wholeOf(node);
        return {style: style && Number.isFinite(part) ? {...style, kind: "percent", unit: ""} : null, value: part};
    };
    return {key, header, letters: 7, add};
}

function mergedTree(base, origins, columns, facts) {
    const sums = columns.filter(Boolean).map((column, index) => ({...column, index}));
    const {title, labelKeys, labelColumns, sharedLabels} = base;
    const tree = {title, labelKeys, labelColumns, sharedLabels, sums, hasParts: true, nests: true, ...facts};
    tree.metric = base.nodes.find((node) => node.row)?.shape.slice(0, 2);
    tree.column = Object.fromEntries(sums.map((column) => [column.key, column]));
    tree.figure = tree.column.sum ?? tree.column.self;
    tree.columnCount = sums.length;
    tree.allColumns = tree.columns = [...labelColumns, ...sums];
    tree.root = new Merged(
        tree,
        null,
        origins.map((origin) => ({origin, at: origin})),
    );
    tree.find = (id) => {
        const [, origin, depth] = /^(.+)\.([1-9]\d*)$/.exec(id) ?? [];
        const route = lineage(base.find(origin)).slice(-depth);
        const descend = (node, {name, labels}) =>
            node?.children.find((one) => one.name === name && one.labels === labels);
        return route.length > 0
            ? (tree.step === outward ? route.reverse() : route).reduce(descend, tree.root)
            : undefined;
    };
    return tree;
}

/* A row of --total has no part in anything. */
const isCall = (base, node) => numberOf(node, base.column.counted) >= 0;
const outward = ({origin, at}) => (at.depth > 1 ? [{origin, at: at.parent}] : []);
const inward = ({at}) => at.children.map((child) => ({origin: child, at: child}));

/* Each name's self time, and within it the part that came through each caller. */
function bottomUpOf(base) {
    return remembered(base, "bottom up", 0, () => {
        const {self, counted} = base.column;
        const countedSelf = (node) => numberOf(node, self) * numberOf(node, counted) || 0;
        const hasSelf = (node) => numberOf(node, self) || numberOf(node, base.column["self.error"]);
        const origins = base.nodes.filter((node) => isCall(base, node) && hasSelf(node));
        const wholes = new Map();
        for (const node of origins) wholes.set(node.labels, (wholes.get(node.labels) ?? 0) + countedSelf(node));
        const share = (node) => ({
            style: node.parts.some(({origin}) => numberOf(origin, counted)) && addUp(node, self).style,
            value: node.parts.reduce((sum, {origin}) => sum + countedSelf(origin), 0),
        });
        const columns = [
            summed(base, "self", "self"),
            summed(base, "self.error", "error", true),
            fraction("share", "share", share, (node) => wholes.get(node.labels)),
        ];
        return mergedTree(base, origins, columns, {measure: "own", step: outward, isEndless: true, opens: () => false});
    });
}

function outermostCalls(base, like) {
    if (contents.tangled.includes(like.name)) return [];
    return nodesNamed(base, like).filter((node) => isCall(base, node) && !isRecursive(node));
}

/* `view` is "callers", as --callers has them, or "callees". */
function relativesOf(base, view, like) {
    return remembered(base, view, `${like.name} ${like.labels.text}`, () => {
        const total = (node) => addUp(node, base.column.sum);
        const columns = remembered(base, "relatives' columns", 0, () => [
            summed(base, "count", "calls"),
            summed(base, "sum", "total"),
            summed(base, "error", "error", true),
            fraction("part", "part", total, (node) =>
                remembered(node.tree, "total", 0, () => total(lineage(node)[0]).value),
            ),
        ]);
        const opens = (node) => node.depth === 1 || (node.width > node.tree.root.width / 2 && node.depth < 12);
        const step = view === "callers" ? outward : inward;
        return mergedTree(base, outermostCalls(base, like), columns, {measure: "width", step, opens});
    });
}
