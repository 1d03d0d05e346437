/* The flame graph. Only the levels in sight are elements. */
/* global byId, shape, shortened, textWidth, contents, nameOf, remembered, countText, quantityText, percentText */
/* global cellText, cellOf, numberOf, lineage, largest, actions, act */
/* exported flame, widthRemark, partOfAll */

const LEVEL_HEIGHT = 18;
const THINNEST = 2;
const FRAME_PADDING = 4;

/* Why a frame is not as wide as its row's total says, if it is not. */
function widthRemark(tree, node) {
    const total = numberOf(node, tree.column.sum);
    const isTotalRow = tree.column.counted && Number.isNaN(numberOf(node, tree.column.counted));
    if (!tree.hasParts || isTotalRow || !(Math.abs(node.width - total) > Math.abs(total) / 100)) return "";
    const width = quantityText(node.width, node.shape[1]);
    if (contents.isFlat) return `Its frame stands for ${width}, without what it calls.`;
    return node.width > total
        ? `Its frame stands for ${width}, because its children also ran on other threads or in unfinished calls.`
        : `Its frame stands for ${width}, without the cost of measuring and what counts in no total.`;
}

/* The column `share` is of self times; this is the same for a total. */
function partOfAll({tree, whole}, node) {
    const isKnown =
        tree.nodes && contents.isWhole && tree.column.sum && node.row && node.width > 0 && !widthRemark(tree, node);
    return isKnown && percentText(node.width / whole);
}

/* The row's own figures, in the table's words. */
function figuresOf(tree, node, part) {
    const keys = ["old", "new", "change", "verdict", "sum", "self", "part", ...(part ? [] : ["share"])];
    return tree.columns
        .filter(({key}) => keys.includes(key))
        .map((column) => [column.header, cellText(cellOf(node, column))])
        .filter(([, text]) => text)
        .map(([header, text]) => `${header} ${text}${part && header === "total" ? ` (${part})` : ""}`);
}

/* Places are fractions of the graph's width. Neighbours that are too thin to see become one frame, a crowd. */
function layFrames({tree, tops, zoom, target, whole}, pixels) {
    const levels = [];
    const add = (depth, frame) => (levels[depth - 1] ??= []).push(frame);
    const [span, thinnest] = [(zoom ? zoom.width : whole) || 1, THINNEST / pixels];
    const chosen = new Set(lineage(target));
    const lay = (nodes, left) => {
        let crowd = null;
        const endCrowd = () => {
            if (crowd?.width >= thinnest) add(crowd.nodes[0].depth, crowd);
            crowd = null;
        };
        for (const node of nodes) {
            const width = node.width / span;
            if (width >= thinnest || chosen.has(node)) {
                endCrowd();
                add(node.depth, {node, left: Math.min(left, 1 - thinnest), width: Math.max(width, thinnest)});
                if (width >= thinnest || node !== target) lay(node.children, left);
            } else if (width > 0) {
                crowd ??= {nodes: [], left, width: 0};
                crowd.nodes.push(node);
                crowd.width += width;
            }
            left += width;
        }
        endCrowd();
    };
    for (const node of lineage(zoom)) add(node.depth, {node, left: 0, width: 1, isAbove: node !== zoom});
    lay(zoom ? zoom.children : tops, 0);
    return {tree, levels};
}

function frameLabel(tree, {node, nodes}, found, room) {
    if (room < 14) return "";
    if (nodes) {
        const text = `${countText(nodes.length)} small${found > 0 ? `, ${countText(found)} found` : ""}`;
        return textWidth(text) <= room ? text : "";
    }
    const name = nameOf(node.name).text;
    const figure = room > 70 && !widthRemark(tree, node) ? cellText(cellOf(node, tree.figure)) : "";
    return figure && textWidth(`${name} · ${figure}`) <= room ? `${name} · ${figure}` : shortened(name, room);
}

function frameStyle(tree, node) {
    if (!node) return "frame plain";
    if (!contents.isComparison) return nameOf(node.name).style;
    const {style, value} = cellOf(node, tree.column.style);
    return style ? value : "frame plain";
}

const flame = {
    box: byId("flame"),
    frames: new WeakMap(),

    setUp() {
        const nodeAt = ({target}) => {
            const {node, nodes} = this.frames.get(target.closest("g")) ?? {};
            const found = nodes?.filter((one) => this.picture.matches?.(one));
            return node ?? (nodes && largest(found.length > 0 ? found : nodes, (one) => one.width));
        };
        /* The first click of two draws new elements, so no dblclick would come. */
        this.box.addEventListener("mousedown", (event) => {
            const node = event.button === 0 && nodeAt(event);
            if (!node) return;
            event.preventDefault();
            byId("grid").focus({preventScroll: true});
            act(event.detail === 2 ? (shown) => actions.zoom(shown, shown.row) : actions.chooseFrame, node);
        });
        this.box.addEventListener("mouseover", ({target}) => this.describe(this.frames.get(target.closest("g"))));
        this.box.addEventListener("mouseleave", () => this.describe());
        this.box.addEventListener("scroll", () => this.paint());
    },

    describe({node, nodes} = {}) {
        const {tree, whole, tops} = this.picture;
        const unit = tree.metric?.[1] ?? tree.nodes.find((one) => one.row).shape[1];
        const pooled = this.scope.key || !contents.pooled ? "" : `, summed over ${contents.pooled}`;
        const summary = contents.isComparison
            ? "Widths are the new figures. Orange is worse, blue better, purple added, and dashed unclear."
            : `${quantityText(whole, unit)} ${contents.isWhole ? "in all" : "in the chosen rows"}${pooled}`;
        let parts = [
            tree.labelColumns.length > 0 && tops[0]?.labels.text,
            summary,
            this.isFlat && "a frame is one path, and a row all paths to a name",
        ];
        if (nodes) parts = [`${countText(nodes.length)} frames that are too thin to see`];
        if (node) {
            const part = partOfAll(this.picture, node);
            parts = [
                nameOf(node.name).text,
                ...figuresOf(tree, node, part && `${part} of all`),
                widthRemark(tree, node),
            ];
        }
        byId("pointed").textContent = parts.filter(Boolean).join(" · ");
    },

    /* With `isWhole` it has all its levels, for paper. */
    paint(isWhole = false) {
        if (!this.picture) return;
        const {tree, chosen, matches} = this.picture;
        const {levels} = this.layout;
        const first = isWhole ? 0 : Math.max(Math.floor(this.box.scrollTop / LEVEL_HEIGHT) - 4, 0);
        const count = isWhole ? levels.length : Math.ceil(this.box.clientHeight / LEVEL_HEIGHT) + 8;
        const outlines = [];
        const groups = levels.slice(first, first + count).flatMap((frames, index) =>
            frames.map((frame) => {
                const place = {
                    x: frame.left * this.pixels,
                    y: (first + index) * LEVEL_HEIGHT,
                    width: frame.width * this.pixels,
                    height: LEVEL_HEIGHT,
                };
                const found = matches ? (frame.nodes ?? [frame.node]).filter(matches).length : 0;
                const label = frameLabel(tree, frame, found, place.width - 2 * FRAME_PADDING);
                const group = shape(
                    "g",
                    {
                        class: found > 0 ? (frame.node ? "found" : "found partly") : frame.isAbove && "above",
                        "data-id": frame.node?.id,
                    },
                    shape("rect", {class: frameStyle(tree, frame.node), ...place}),
                    label && shape("text", {x: place.x + FRAME_PADDING, y: place.y + 13}, label),
                );
                if (chosen.has(frame.node)) {
                    const inset = {
                        x: place.x + 1,
                        y: place.y + 1,
                        width: Math.max(place.width - 2, 1),
                        height: LEVEL_HEIGHT - 2,
                    };
                    outlines.push(shape("rect", {class: "outline", "data-id": frame.node.id, ...inset}));
                }
                this.frames.set(group, frame);
                return group;
            }),
        );
        this.box.firstElementChild.replaceChildren(shape("g", {}, groups), shape("g", {}, outlines));
    },

    layOut(pixels) {
        const {tree, tops, zoom, target} = this.picture;
        const key = JSON.stringify([pixels, tops[0]?.id, zoom?.id, target?.id]);
        this.pixels = pixels;
        this.layout = remembered(tree, "frames", key, () => layFrames(this.picture, pixels));
        const height = this.layout.levels.length * LEVEL_HEIGHT;
        this.box.firstElementChild.setAttribute("viewBox", `0 0 ${pixels} ${height}`);
        this.box.firstElementChild.setAttribute("height", height);
        return height;
    },

    draw({picture, state, scope}) {
        Object.assign(this, {scope, isFlat: state.view === "flat"});
        this.picture = state.view === "timeline" ? null : picture;
        this.box.hidden = !this.picture;
        if (!this.picture) return;
        const height = this.layOut(this.box.clientWidth || 1);
        /* It never shrinks, so that the table stays under the pointer. */
        this.tallest = Math.max(this.tallest ?? 0, height);
        this.box.style.height = `${this.tallest}px`;
        this.box.classList.toggle("searching", Boolean(picture.matches));
        const top = ((picture.target?.depth ?? 1) - 1) * LEVEL_HEIGHT;
        const {scrollTop, clientHeight} = this.box;
        if (top < scrollTop || top + LEVEL_HEIGHT > scrollTop + clientHeight)
            this.box.scrollTop = top - clientHeight * 0.6;
        else if (picture.zoom && picture.zoom !== this.zoom) this.box.scrollTop = top - 2 * LEVEL_HEIGHT;
        this.zoom = picture.zoom;
        this.paint();
        this.describe();
    },
};
