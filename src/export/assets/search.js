/* What a search finds in a tree: names and labels that hold its text, in any case. */
/* global contents, blockOf, remembered, walk */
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

/* `found` lists the matches, `leading` has the nodes above them, and `width` is what lies in them, counted once. */
function findingsOf(tree, search) {
    return remembered(tree, "findings", search, () => {
        const [matches, found, leading] = [matcherOf(search), [], new Set()];
        walk(tree.root.children, (node) => {
            if (matches(node)) {
                found.push(node);
                for (let above = node.parent; above && !leading.has(above); above = above.parent) leading.add(above);
            }
            return !tree.isEndless;
        });
        let width = 0;
        walk(tree.root.children, (node) => {
            width += matches(node) ? node.width : 0;
            return !matches(node) && leading.has(node);
        });
        return {matches, found, leading, width};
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
