/*
 * From a state to all that is shown. It depends on nothing else, and mends the state where that is needed: the chosen
 * row always exists, lies within the zoom, and is unfolded in the table and drawn in the flame graph.
 */
/* global remembered, nameOf, cellOf, numberOf, lineage, largest, nodesNamed, hottestOf, findingsOf, matcherOf */
/* global contents, locate, isRooted */
/* exported present, listRows, unfolded, wordsOf, NAME_COLUMN */

const NAME_COLUMN = {key: "name", header: "name", isWords: true};
const collator = new Intl.Collator("en", {numeric: true});

/* The text of a column that has words; undefined or null where it is empty. */
function wordsOf(node, column) {
    if (column === NAME_COLUMN) return nameOf(node.name).text;
    if (column.label !== undefined) return node.labels.values.get(column.label);
    if (column.key === "metric") return node.shape?.[0];
    const {style, value} = cellOf(node, column);
    return style && value;
}

/* A parameter's values may be numbers such as -1 or 1e6, which come before any words. */
function sortKey(node, column) {
    if (!column.isWords) return cellOf(node, column).style?.isHidden ? NaN : numberOf(node, column);
    const words = wordsOf(node, column);
    return words && column.label !== undefined && Number.isFinite(+words) ? +words : (words ?? NaN);
}

function compareKeys(left, right) {
    if (typeof left !== typeof right) return typeof left === "number" ? -1 : 1;
    return typeof left === "number" ? left - right : collator.compare(left, right);
}

/* Gives a node's children in the table's order. Empty cells come last either way. */
function orderOf(tree, sort) {
    const column = [NAME_COLUMN, ...tree.columns].find(({key}) => key === sort.slice(1));
    if (!column) return (node) => node.children;
    const [sorted, sign] = [remembered(tree, "order", sort, () => new Map()), sort[0] === "-" ? -1 : 1];
    const compare = ({key: left}, {key: right}) =>
        Number.isNaN(left) || Number.isNaN(right)
            ? Number.isNaN(left) - Number.isNaN(right)
            : sign * compareKeys(left, right);
    return (node) => {
        if (node.children.length < 2) return node.children;
        if (!sorted.has(node)) {
            const keyed = node.children.map((child) => ({child, key: sortKey(child, column)}));
            sorted.set(
                node,
                keyed.sort(compare).map(({child}) => child),
            );
        }
        return sorted.get(node);
    };
}

function foldingOf({state, tree, zoom, findings}) {
    const find = (ids) => ids.map(tree.find).filter(Boolean);
    const [open, closed] = [new Set(find(state.open).flatMap(lineage)), new Set(find(state.closed))];
    return (node) => {
        if (closed.has(node)) return false;
        if (open.has(node) || node === zoom) return true;
        if (state.fold) return state.fold === "none" && !tree.isEndless;
        return findings ? findings.leading.has(node) || (node.depth === 1 && isRooted(state.view)) : tree.opens(node);
    };
}

/* The state in which `node` and all above it are unfolded. */
function unfolded(state, tree, node) {
    const above = new Set(lineage(node));
    const others = (ids) => ids.filter((id) => !above.has(tree.find(id)));
    return {...state, open: [...others(state.open), node.id], closed: others(state.closed)};
}

/* A search leaves its matches with all above and below them, the children of the zoom, and the chosen row. */
function listRows({state, tree, zoom, row, findings}, isOpen) {
    const [rows, childrenOf, chosen] = [[], orderOf(tree, state.sort), new Set(lineage(row))];
    const isMatch = (node) => findings.matches(node) && (node.depth === 1 || findings.isDeep);
    const list = (nodes, keepsAll, parent) => {
        for (const node of nodes) {
            const isWhole = keepsAll || isMatch(node);
            if (!isWhole && parent !== zoom && parent !== row && !findings.leading.has(node) && !chosen.has(node))
                continue;
            rows.push(node);
            if (isOpen(node)) list(childrenOf(node), isWhole, node);
        }
    };
    list(zoom ? [zoom] : childrenOf(tree.root), !findings || lineage(zoom).some(isMatch), null);
    return rows;
}

/* Beside a flat table stands the top-down graph, in which the chosen name may have many frames. */
function pictureOf({state, base, tree, zoom, row}) {
    const isFlat = state.view === "flat";
    const source = isFlat ? base : tree;
    if (!row || !source.hasParts || !(source.root.width > 0)) return null;
    const chosen = isFlat ? nodesNamed(base, row) : [row];
    const tops = source.root.children.filter((node) => node.labels.text === row.labels.text);
    return {
        tree: source,
        tops,
        zoom,
        chosen: new Set(chosen),
        target: largest(chosen, (node) => node.width),
        whole: tops.reduce((sum, node) => sum + node.width, 0),
        matches: state.search ? matcherOf(state.search) : null,
    };
}

function chooseRow({state, tree}, zoom) {
    const named = () =>
        contents.namedRow !== null && tree.nodes.find((node) => node.row === tree.rows[contents.namedRow]);
    return (
        tree.find(state.row) ||
        (state.search && findingsOf(tree, state.search, zoom).found[0]) ||
        zoom ||
        named() ||
        hottestOf(tree, tree.nodes ?? tree.root.children)
    );
}

function present(wanted) {
    const shown = locate(wanted);
    const {tree} = shown;
    let zoom = tree.nests ? tree.find(shown.state.zoom) : undefined;
    const row = chooseRow(shown, zoom);
    const path = lineage(row);
    if (zoom && !path.includes(zoom)) zoom = lineage(zoom).includes(row) ? row : undefined;
    Object.assign(shown, {row, zoom, state: {...shown.state, row: row?.id ?? "", zoom: zoom?.id ?? ""}});
    shown.findings = shown.state.search ? findingsOf(tree, shown.state.search, zoom) : null;
    if (!path.slice(zoom ? zoom.depth - 1 : 0, -1).every(foldingOf(shown))) {
        shown.state = unfolded(shown.state, tree, row.parent);
    }
    shown.isOpen = foldingOf(shown);
    shown.rows = listRows(shown, shown.isOpen);
    shown.place = shown.rows.indexOf(row);
    shown.picture = pictureOf(shown);
    return shown;
}
