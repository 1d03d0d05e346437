/* What a search finds in a tree: names and labels that hold its text, in any case. */
/* global contents, blockOf, nameOf, remembered, walk, numberOf, heatOf, isRecursive */
/* exported matcherOf, findingsOf, countInSheet */

function matchingNames(search) {
    const names = blockOf(contents.names);
    const lower = remembered(contents, "lower case", 0, () => names.map(([text]) => text.toLowerCase()));
    return remembered(contents, "matches", search, () => lower.map((text) => text.includes(search.toLowerCase())));
}

function matcherOf(search) {
    const [names, wanted] = [matchingNames(search), search.toLowerCase()];
    return (node) => names[node.name] || (node.labels.text !== "" && node.labels.text.toLowerCase().includes(wanted));
}

/* The name that was typed comes first, then a name that holds the text, and last a match in a detail or a label. */
function closeness(name, search) {
    const [text, wanted] = [nameOf(name).text.toLowerCase(), search.toLowerCase()];
    const bare = text.replace(/ \((?:[^()]|\([^()]*\))*\)$/, "");
    return bare === wanted || text === wanted ? 2 : Number(bare.includes(wanted));
}

/* Names that are equally close go by their totals over all paths, and each name's paths by their own totals. */
function ranked(tree, found, search) {
    const hasTotals = tree.hasParts && !contents.isComparison;
    const totalOf = (node) => (tree.nests ? node.width : numberOf(node, tree.column.sum) || 0);
    const names = new Map();
    const entries = found.map((node) => {
        if (!names.has(node.name)) {
            names.set(node.name, {place: names.size, closeness: closeness(node.name, search), size: 0});
        }
        const entry = {node, name: names.get(node.name), size: hasTotals ? totalOf(node) : heatOf(tree, node)};
        entry.name.size += isRecursive(node) ? 0 : entry.size;
        return entry;
    });
    const byName = (left, right) =>
        right.closeness - left.closeness || right.size - left.size || left.place - right.place;
    return entries.sort((left, right) => byName(left.name, right.name) || right.size - left.size).map(({node}) => node);
}

/*
 * `found` lists the matches within the zoom, the best first. `leading` has the nodes above them, and `width` is what
 * lies in them, counted once. Of a whole bottom-up tree, only the outermost rows are searched.
 */
function findingsOf(tree, search, zoom) {
    return remembered(tree, zoom ? "findings in a zoom" : "findings", `${zoom?.id} ${search}`, () => {
        const [matches, found, leading] = [matcherOf(search), [], new Set()];
        const [tops, isDeep] = zoom ? [[zoom], true] : [tree.root.children, !tree.isEndless];
        walk(tops, (node) => {
            if (matches(node)) {
                found.push(node);
                for (let above = node.parent; above && !leading.has(above); above = above.parent) leading.add(above);
            }
            return isDeep;
        });
        let width = 0;
        walk(tops, (node) => {
            width += matches(node) ? node.width : 0;
            return !matches(node) && leading.has(node);
        });
        return {matches, found: ranked(tree, found, search), leading, width, isDeep};
    });
}

/* The rows of another sheet that have such a name, without making its tree. */
function countInSheet(table, sheet, search) {
    const names = matchingNames(search);
    return remembered(
        sheet,
        "found",
        search,
        () => sheet.rows.filter((row) => names[table.nodes[3 * row[0] + 1]]).length,
    );
}
