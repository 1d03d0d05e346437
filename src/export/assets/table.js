/* The tree table. Only the rows in sight are elements, so its cost does not grow with the profile. */
/* global byId, element */
/* exported Table */

const ROW_HEIGHT = 24;
const ROWS_IN_SIGHT = 15;
const SPARE_ROWS = 8;
const NAME_WIDTH = 200;
const INDENT = 14;
const DEEPEST_INDENT = 24;
const FIRST_KEY = 3; // a row is its branch, its metric, its cells, and then the cells' sort keys

/* An item for each row of the sheet, and one without figures for each branch that only leads to rows. */
function itemsOf(sheet, top, branches) {
    const root = {branch: top, children: [], depth: 0};
    const byBranch = new Map([[top, root]]);
    const add = (branch, parent, row, number) => {
        const depth = parent.depth + 1;
        const item = {branch, parent, row, number, depth, order: parent.children.length, children: [], folded: false};
        parent.children.push(item);
        if (!byBranch.has(branch)) byBranch.set(branch, item);
        return item;
    };
    const find = (branch) => byBranch.get(branch) ?? add(branch, find(branch.parent));
    /* Where no names nest, labels stand beside each name, so that sorting brings any two rows together. */
    const isFlat = sheet.rows.every((row) => branches[row[0]].parent === branches[row[0]].root);
    sheet.rows.forEach((row, index) => {
        const branch = branches[row[0]];
        add(branch, isFlat ? root : find(branch.parent), row, sheet.first + index);
    });
    return {root, byBranch, showsLabels: isFlat && top.children[0]?.root === top.children[0]};
}

const cellsOf = (item) => (item.row ? item.row[2].split("\t") : []);

function walk(item, visit) {
    for (const child of item.children) {
        if (visit(child) !== false) walk(child, visit);
    }
}

class Table {
    /* `onChoose` gets an item, and `onOpen` a branch. */
    constructor(onChoose, onOpen) {
        Object.assign(this, {onChoose, onOpen, grid: byId("grid"), body: byId("rows"), found: null, visible: []});
        this.grid.addEventListener("scroll", () => this.draw());
        this.grid.addEventListener("keydown", (event) => event.target === this.grid && this.press(event));
        this.body.addEventListener("mousedown", (event) => {
            const item = this.visible[event.target.closest("[role=row]")?.dataset.place];
            if (!item) return;
            event.preventDefault();
            this.grid.focus({preventScroll: true});
            if (event.target.matches(".fold")) this.fold(item, !item.folded);
            else if (event.detail === 2) onOpen(item.branch);
            this.choose(item);
        });
    }

    show(sheet, top, branches) {
        const columns = sheet.columns.map(([header, width], index) => {
            const isWords = !sheet.rows.some((row) => row[FIRST_KEY + index] !== null);
            return {header, index, isWords, used: width > 0, pixels: Math.max(header.length + 2, width, 7) * 7 + 16};
        });
        Object.assign(this, itemsOf(sheet, top, branches), {columns: columns.filter((column) => column.used)});
        const widths = this.columns.map((column) => column.pixels);
        const tracks = [`minmax(${NAME_WIDTH}px, 1fr)`, ...widths.map((width) => `${width}px`)];
        this.grid.style.setProperty("--columns", tracks.join(" "));
        this.grid.style.setProperty("--width", `${widths.reduce((sum, width) => sum + width, NAME_WIDTH)}px`);
        byId("head").replaceChildren(...[{header: "name", isWords: true}, ...this.columns].map((c) => this.header(c)));
        this.grid.scrollTop = 0;
        this.list();
    }

    /* A press sorts the usual way, a second the other way, and a third brings back the program's own order. */
    header(column) {
        const button = element("button", {type: "button"}, column.header);
        const cell = element("div", {role: "columnheader", class: column.isWords ? "words" : undefined}, button);
        const orders = column.isWords ? ["ascending", "descending"] : ["descending", "ascending"];
        button.addEventListener("click", () => {
            const order = orders[orders.indexOf(cell.getAttribute("aria-sort")) + 1];
            for (const other of cell.parentNode.children) other.removeAttribute("aria-sort");
            if (order) cell.setAttribute("aria-sort", order);
            this.sort(column, order);
        });
        return cell;
    }

    sort(column, order) {
        const collator = new Intl.Collator("en", {numeric: true});
        const keyOf = (item) => {
            if (column.index === undefined) return item.branch.name;
            if (column.isWords) return cellsOf(item)[column.index] || null;
            return item.row?.[FIRST_KEY + column.index] ?? null;
        };
        const compare = (left, right) => {
            if (left.key === null || right.key === null) return (left.key === null) - (right.key === null);
            const rising = column.isWords ? collator.compare(left.key, right.key) : left.key - right.key;
            return order === "ascending" ? rising : -rising;
        };
        const sortChildren = (item) => {
            for (const child of item.children) child.key = order ? keyOf(child) : null;
            item.children.sort((left, right) => compare(left, right) || left.order - right.order);
        };
        sortChildren(this.root);
        walk(this.root, sortChildren);
        this.grid.scrollTop = 0;
        this.list();
    }

    /* `found` is a set of branches, or null. Returns how many rows it leaves. */
    filter(found) {
        this.found = found;
        let count = 0;
        walk(this.root, (item) => {
            item.kept = false;
            if (!found?.has(item.branch)) return;
            count += item.row ? 1 : 0;
            item.kept = true;
            for (let above = item.parent; above; above = above.parent) {
                above.kept = true;
                above.folded = false;
            }
        });
        this.list();
        return count;
    }

    fold(item, folded) {
        item.folded = folded;
        this.list();
    }

    foldAll(folded) {
        walk(this.root, (item) => void (item.folded = folded));
        this.list();
    }

    list() {
        this.visible = [];
        walk(this.root, (item) => {
            if (this.found && !item.kept) return false;
            this.visible.push(item);
            return !item.folded;
        });
        this.grid.setAttribute("aria-rowcount", this.visible.length + 1);
        this.body.style.height = `${this.visible.length * ROW_HEIGHT}px`;
        this.draw();
    }

    choose(item) {
        this.chosen = item;
        if (!this.visible.includes(item)) {
            for (let above = item.parent; above; above = above.parent) above.folded = false;
            this.list();
        }
        const place = this.visible.indexOf(item);
        const lowest = (place + 2) * ROW_HEIGHT - this.grid.clientHeight;
        if (place >= 0) this.grid.scrollTop = Math.min(Math.max(this.grid.scrollTop, lowest), place * ROW_HEIGHT);
        this.draw();
        this.onChoose(item);
    }

    press(event) {
        const item = this.chosen;
        const place = this.visible.indexOf(item);
        const moveTo = (to) => this.choose(this.visible[Math.min(Math.max(to, 0), this.visible.length - 1)]);
        const isOpen = item?.children.length > 0 && !item.folded;
        const action = {
            ArrowDown: () => moveTo(place + 1),
            ArrowUp: () => moveTo(place - 1),
            PageDown: () => moveTo(place + ROWS_IN_SIGHT - 1),
            PageUp: () => moveTo(place - ROWS_IN_SIGHT + 1),
            Home: () => moveTo(0),
            End: () => moveTo(Infinity),
            ArrowLeft: () => (isOpen ? this.fold(item, true) : item.depth > 1 && this.choose(item.parent)),
            ArrowRight: () => (isOpen ? moveTo(place + 1) : this.fold(item, false)),
            Enter: () => this.onOpen(item.branch),
        }[event.key];
        if (!action || this.visible.length === 0 || event.altKey || event.ctrlKey || event.metaKey) return;
        event.preventDefault();
        action();
    }

    line(item, place) {
        const name = element("div", {role: "gridcell", title: item.branch.name}, element("span", {class: "fold"}));
        const details = [this.showsLabels && item.branch.root.labels, item.row?.[1]].filter(Boolean);
        name.append(item.branch.name, ...details.map((detail) => element("small", {}, detail)));
        name.style.paddingLeft = `${4 + INDENT * Math.min(item.depth - 1, DEEPEST_INDENT)}px`;
        const texts = cellsOf(item);
        const cells = this.columns.map(({header, index, isWords}) => {
            const style = isWords ? "words" : header === "share" && texts[index] ? "share" : undefined;
            const cell = element("div", {role: "gridcell", class: style}, texts[index] ?? "");
            if (style === "share") cell.style.setProperty("--share", `${100 * item.row[FIRST_KEY + index]}%`);
            return cell;
        });
        const attributes = {
            role: "row",
            id: `row${place}`,
            class: this.found && !this.found.has(item.branch) ? "context" : undefined,
            "data-place": place,
            "aria-rowindex": place + 2,
            "aria-level": item.depth,
            "aria-selected": item === this.chosen,
            "aria-expanded": item.children.length > 0 ? !item.folded : undefined,
        };
        if (item === this.chosen) this.grid.setAttribute("aria-activedescendant", attributes.id);
        return element("div", attributes, name, ...cells);
    }

    draw() {
        /* A list that has just shrunk is still scrolled past its end. */
        const top = Math.min(Math.floor(this.grid.scrollTop / ROW_HEIGHT), this.visible.length - ROWS_IN_SIGHT);
        const first = Math.max(top - SPARE_ROWS, 0);
        const items = this.visible.slice(first, first + ROWS_IN_SIGHT + 2 * SPARE_ROWS);
        this.grid.removeAttribute("aria-activedescendant");
        this.body.style.paddingTop = `${first * ROW_HEIGHT}px`;
        this.body.replaceChildren(...items.map((item, index) => this.line(item, first + index)));
    }
}
