/* The tree table. Only the rows in sight are elements, so its cost does not grow with the profile. */
/* global byId, element, button, contents, nameOf, cellText, cellOf, numberOf, wordsOf, NAME_COLUMN, actions, act */
/* global isRooted */
/* exported table, textOf */

const ROW_HEIGHT = 22;
const SPARE_ROWS = 8;
const INDENT = 14;
const NAME_ROOM = 280; // what long names keep, however many figures there are
const SHORT_TABLE = 200; // its figures stand near its names

const textOf = (node, column) => (column.isWords ? (wordsOf(node, column) ?? "") : cellText(cellOf(node, column)));

/* Deep trees give up their common indent, and then some of each level's, so that the names stay in view. */
function indentsOf(nodes, top, room) {
    const deepest = Math.max(...nodes.map((node) => node.depth));
    const shallowest = Math.min(...nodes.map((node) => node.depth));
    const first = Math.min(Math.max(top, deepest - Math.floor(room / INDENT)), shallowest);
    const step = Math.min(INDENT, room / Math.max(deepest - first, 1));
    return (node) => Math.round((node.depth - first) * step);
}

function emptyReason({state, scope, focus}) {
    if (scope.key && !focus) return `This ${scope.key} has no rows of ${state.metric}.`;
    if (!isRooted(state.view) || !contents.tangled.includes(focus.name)) return "There are no rows.";
    return (
        "This name lies below itself on another thread, or in a call that never ended. " +
        "The command “stint report --callers NAME” tells those calls from recursion."
    );
}

const table = {
    grid: byId("grid"),
    body: byId("rows"),

    setUp() {
        this.grid.addEventListener("scroll", () => this.paint());
        this.body.addEventListener("mousedown", (event) => {
            const node = this.shown.rows[event.target.closest("[role=row]")?.dataset.place];
            if (!node || event.button !== 0) return;
            event.preventDefault();
            this.grid.focus({preventScroll: true});
            if (event.target.matches("[aria-expanded] .fold")) act(actions.fold, node);
            else if (event.detail === 2) act((shown) => actions.zoom(shown, shown.row));
            else act(actions.choose, node);
        });
    },

    get rowsInSight() {
        return Math.max(Math.floor(this.grid.clientHeight / ROW_HEIGHT) - 1, 1);
    },

    drawHead({columns, nodes}) {
        const longest = (indent) =>
            nodes.reduce((most, node) => Math.max(most, 7 * nameOf(node.name).text.length + indent * node.depth), 0) +
            40;
        const isShort = nodes?.length < SHORT_TABLE;
        this.grid.style.setProperty("--longest", isShort ? `${longest(3 * INDENT)}px` : "1fr");
        this.grid.style.setProperty("--needed", `${Math.min(nodes ? longest(INDENT) : Infinity, NAME_ROOM)}px`);
        const widths = columns.map(({header, letters}) => Math.min(Math.max(header.length + 1, letters), 40) * 7 + 14);
        this.grid.style.setProperty("--columns", widths.map((width) => `${width}px`).join(" "));
        this.grid.style.setProperty("--figures", `${widths.reduce((sum, width) => sum + width, 0)}px`);
        byId("head").replaceChildren(
            ...[NAME_COLUMN, ...columns].map((column) =>
                element(
                    "div",
                    {role: "columnheader", class: column.isWords && "words", "data-key": column.key},
                    button({}, () => act(actions.sort, column), column.header || "(no name)"),
                ),
            ),
        );
    },

    cell(node, column) {
        const text = textOf(node, column);
        if (column.isWords) {
            const tone = column.key === "verdict" ? text : "";
            return element("div", {role: "gridcell", class: `words ${tone}`, title: text.length > 38 && text}, text);
        }
        const {tree, picture} = this.shown;
        const value = numberOf(node, column);
        const isTotal = column === tree.column.sum && tree.nodes && picture && tree.labelColumns.length === 0;
        const part = isTotal ? value / picture.whole : ["share", "part"].includes(column.key) && value;
        const style = text && part > 0.03 ? {"--share": `${Math.min(100 * part, 100)}%`} : {};
        const isFaint = value === 0 || text.startsWith("±") || column.key === "low" || column.key === "high";
        return element(
            "div",
            {role: "gridcell", class: isFaint ? "faint" : "--share" in style && "share", style},
            text,
        );
    },

    line(node, place, indent) {
        const {tree, row, isOpen, findings} = this.shown;
        const name = nameOf(node.name).text;
        const attributes = {
            role: "row",
            id: `row${place}`,
            class: findings && (findings.matches(node) ? "match" : "context"),
            "data-place": place,
            "data-id": node.id,
            "aria-rowindex": place + 2,
            "aria-level": node.depth,
            "aria-selected": String(node === row),
            "aria-expanded": node.children.length > 0 && String(isOpen(node)),
        };
        const fold =
            tree.nests &&
            element("span", {class: "fold", "aria-hidden": "true", style: {"margin-left": `${indent}px`}});
        return element(
            "div",
            attributes,
            element("div", {role: "gridcell", title: name}, fold, element("span", {}, name)),
            tree.columns.map((column) => this.cell(node, column)),
        );
    },

    paint() {
        const {rows, place, zoom} = this.shown;
        const top = Math.max(Math.min(Math.floor(this.grid.scrollTop / ROW_HEIGHT), rows.length - this.rowsInSight), 0);
        const first = Math.max(top - SPARE_ROWS, 0);
        const nodes = rows.slice(first, top + this.rowsInSight + SPARE_ROWS);
        const indentOf = indentsOf(nodes, zoom?.depth ?? 1, byId("head").firstChild.clientWidth * 0.36);
        this.body.style.paddingTop = `${first * ROW_HEIGHT}px`;
        this.body.replaceChildren(...nodes.map((node, index) => this.line(node, first + index, indentOf(node))));
        if (byId(`row${place}`)) this.grid.setAttribute("aria-activedescendant", `row${place}`);
        else this.grid.removeAttribute("aria-activedescendant");
    },

    draw(shown) {
        const {state, tree, rows, place, row} = shown;
        const before = this.shown;
        this.shown = shown;
        if (tree !== before?.tree) this.drawHead(tree);
        for (const header of byId("head").children) {
            if (state.sort.slice(1) !== header.dataset.key) header.removeAttribute("aria-sort");
            else header.setAttribute("aria-sort", state.sort[0] === "-" ? "descending" : "ascending");
        }
        byId("empty").textContent = rows.length > 0 ? "" : emptyReason(shown);
        this.grid.setAttribute("aria-rowcount", rows.length + 1);
        this.body.style.height = `${rows.length * ROW_HEIGHT}px`;
        /* A step scrolls by a row, and a jump brings the row to the middle. Unfolding another row scrolls nothing. */
        const above = Math.min(
            Math.max(this.grid.scrollTop, (place + 2) * ROW_HEIGHT - this.grid.clientHeight),
            place * ROW_HEIGHT,
        );
        const isJump = Math.abs(above - this.grid.scrollTop) > 2 * ROW_HEIGHT;
        const isFolding =
            before &&
            row === before.row &&
            ["sort", "zoom", "search", "fold"].every((key) => state[key] === before.state[key]);
        if (!isFolding) this.grid.scrollTop = isJump ? (place - Math.floor(this.rowsInSight / 2)) * ROW_HEIGHT : above;
        this.paint();
    },
};
