/* All that is known of the chosen row, and of its name. */
/* global byId, element, button, contents, nameOf, drawingsOf, countText, quantityText, percentText, cellText */
/* global counted, treeOf, cellOf, numberOf, lineage, nodesNamed, callsOf, relativesOf, widthRemark, partOfAll */
/* global textOf, actions, act */
/* exported drawDetails, callTable */

const LISTED = 7;

const section = (heading, ...children) => element("section", {}, element("h3", {}, heading), ...children);

function pathOf({state}, row) {
    const above = lineage(row).slice(0, -1);
    const arrow = state.view === "bottom" || state.view === "callers" ? " ‹ " : " › ";
    const steps = above
        .slice(-3)
        .flatMap((node) => [button({class: "link"}, () => act(actions.choose, node), nameOf(node.name).text), arrow]);
    return (
        above.length > 0 && element("p", {class: "path"}, above.length > 3 && `${above.length - 3} more${arrow}`, steps)
    );
}

/* In a tree that the script has merged, a row's figures are a part of the outermost row's. */
function partRemark({state}, row) {
    const name = nameOf(lineage(row)[0].name).text;
    const remarks = {
        bottom: `This is the part of the self figure of ${name} that came through these callers.`,
        callers: `This is the part of ${name} that came through these callers.`,
        callees: `This is only what lay within ${name}, by this path.`,
    };
    return row.depth > 1 && remarks[state.view];
}

function figureList({tree, picture}, row) {
    const pairs = tree.allColumns.map((column) => [column.header, textOf(row, column)]).filter(([, text]) => text);
    const part = picture?.tree === tree && row.children.length > 0 && partOfAll(picture, row);
    if (part) pairs.push(["part of all", part]);
    /* An error stands beside its figure. */
    const isError = (index) => index > 0 && pairs[index]?.[0] === "error";
    return element(
        "dl",
        {},
        pairs.map(
            ([header, text], index) =>
                !isError(index) &&
                element(
                    "div",
                    {},
                    element("dt", {}, header),
                    element("dd", {}, text, isError(index + 1) && element("small", {}, ` ${pairs[index + 1][1]}`)),
                ),
        ),
    );
}

/* A line for each node, with a bar for its part of `whole`. */
function barList(tree, nodes, whole, onClick) {
    const line = (node) => {
        const [name, part] = [nameOf(node.name).text, numberOf(node, tree.column.sum) / whole];
        const label = onClick
            ? button({class: "link", title: name}, () => onClick(node), name)
            : element("span", {}, name);
        return element(
            "li",
            {style: {"--share": `${Math.min(100 * part || 0, 100)}%`}},
            label,
            element("span", {}, cellText(cellOf(node, tree.column.sum))),
            element("span", {}, Number.isFinite(part) ? percentText(part) : ""),
        );
    };
    const list = (some) => element("ul", {class: "bars"}, some.map(line));
    const rest = element("details", {}, element("summary", {}, `${countText(nodes.length - LISTED)} more`));
    rest.addEventListener("toggle", () => rest.append(list(nodes.slice(LISTED))), {once: true});
    return [list(nodes.slice(0, LISTED)), nodes.length > LISTED && rest];
}

function relatives({base, views}, row, view, heading) {
    const tree = views.includes(view) && relativesOf(base, view, row);
    const top = tree && tree.root.children[0];
    if (!(top?.children?.length > 0)) return null;
    const title = button(
        {class: "link", title: "Show them all, as a tree"},
        () => act(actions.moveRow, {view}),
        heading,
    );
    return section(
        title,
        barList(tree, top.children, numberOf(top, tree.column.sum), (node) => act(actions.follow, node)),
    );
}

/* The lists that follow are about the name, so their figures differ from those of one path. */
function nameSummary({base, views, state}, row) {
    const places = views.includes("callers") ? nodesNamed(base, row).length : 0;
    const tree = (places > 1 || (places > 0 && partRemark({state}, row))) && relativesOf(base, "callers", row);
    const top = tree && tree.root.children[0];
    return (
        top &&
        element(
            "p",
            {class: "name"},
            `This name as a whole, on ${counted(places, "path")}: `,
            element("b", {}, `total ${cellText(cellOf(top, tree.column.sum))}`),
            top.parts.length < places && ", with recursion counted once",
        )
    );
}

function sourceLines({scope, state}, row) {
    const tree = treeOf(scope, "lines", state.metric);
    const lines = nodesNamed(tree, row).find((node) => node.depth === 1)?.children ?? [];
    const whole = lines.reduce((sum, line) => sum + numberOf(line, tree.column.sum), 0);
    return lines.length > 0 && section("Source lines", barList(tree, lines, whole));
}

/* The texts of a slow call. One that lies inside another says only what is news. */
function describeCall([depth, name, duration, start, unixUs, thread, rank, tag, file, number], unit) {
    const line = number > 0 && `${file ?? ""}${file ? ":" : ""}${number}`;
    return {
        depth,
        title: unixUs !== null && new Date(unixUs / 1000).toISOString(),
        time: unit === "ns" && [Math.max(start - duration / 4, 0), start + duration * 1.25].map(Math.round),
        duration: quantityText(duration, unit),
        start: start !== null && quantityText(start, unit),
        ...(depth > 0 ? {name} : {rank, thread, tag, line}),
    };
}

/* The rows' slowest calls, each with the slow calls inside it; null if they have none. `onStart` may be left out. */
function callTable(tree, rows, nameOfRow, onStart) {
    const calls = rows.flatMap((row) =>
        callsOf(tree, row).map((call) => ({name: nameOfRow(row), ...describeCall(call, row.shape[1])})),
    );
    const keys = ["name", "duration", "start", "rank", "thread", "tag", "line"].filter((key) =>
        calls.some((call) => call[key]),
    );
    const kindOf = (key) => key !== "duration" && key !== "start" && "words";
    const cell = (call, key) => {
        const indent = key === "name" && call.depth > 0 && `${"\u2003".repeat(call.depth - 1)}└\u00a0`;
        const jumps = key === "start" && call.start && call.time && onStart;
        const content = jumps ? button({class: "link"}, () => onStart(call.time), call.start) : call[key];
        return element("td", {class: kindOf(key), title: key === "start" && call.title}, indent, content);
    };
    const line = (call) =>
        element(
            "tr",
            {class: call.depth > 0 && "faint"},
            keys.map((key) => cell(call, key)),
        );
    const head = element(
        "tr",
        {},
        keys.map((key) => element("th", {class: kindOf(key)}, key)),
    );
    if (calls.length === 0) return null;
    return element("table", {class: "calls"}, element("thead", {}, head), element("tbody", {}, calls.map(line)));
}

function slowestCalls({tree, views}, row) {
    const show = (time) => act(actions.moveRow, {view: "timeline", time});
    const hasInside = callsOf(tree, row).some(([depth]) => depth > 0);
    const calls = callTable(tree, [row], () => hasInside && nameOf(row.name).text, views.includes("timeline") && show);
    return calls && section(hasInside ? "Slowest calls, and the slow calls inside them" : "Slowest calls", calls);
}

/* A name that has only one path has that path's samples. */
function drawingNumber({state, base}, row) {
    const named = state.view === "flat" ? nodesNamed(base, row).filter((node) => node.row) : [];
    return row.row?.[2] ?? (named.length === 1 ? named[0].row[2] : null);
}

async function drawDetails(shown) {
    const {tree, row, picture, state} = shown;
    if (!row) return byId("details").replaceChildren();
    const number = drawingNumber(shown, row);
    const drawings = number === null ? [] : await drawingsOf(number);
    const {text, full, position} = nameOf(row.name);
    const isFrame = picture?.tree === tree && state.view !== "timeline" && !contents.isComparison;
    const remark = partRemark(shown, row) || (isFrame && widthRemark(tree, row));
    const parts = [
        pathOf(shown, row),
        element("h2", {"data-id": row.id}, text),
        [full, position].map((fact) => fact && fact !== text && element("p", {class: "source"}, fact)),
        figureList(shown, row),
        remark && element("p", {class: "faint"}, remark),
        slowestCalls(shown, row),
        drawings,
        nameSummary(shown, row),
        sourceLines(shown, row),
        relatives(shown, row, "callers", "Called by"),
        relatives(shown, row, "callees", "Calls"),
    ];
    const hadFocus = byId("details").contains(document.activeElement);
    byId("details").replaceChildren(...parts.flat().filter(Boolean));
    if (hadFocus) byId("grid").focus({preventScroll: true});
}
