/* The calls of a trace in the order of time, on a canvas. */
/* global byId, shape, shortened, ruler, contents, blockOf, nameOf, remembered, countText, quantityText */
/* global matcherOf, actions, act */
/* global SHORTEST_RANGE, tracksOf, timelineRemarks, firstAfter */
/* exported timeline */

const LANE_HEIGHT = 18;
const AXIS_HEIGHT = 20;

/* The canvas takes its colours from the style sheets. */
function paletteOf(box) {
    const known = new Map();
    const fillOf = (style) => {
        const probe = box.appendChild(shape("svg", {}, shape("rect", {class: style})));
        known.set(style, getComputedStyle(probe.firstChild).fill);
        probe.remove();
        return known.get(style);
    };
    const root = getComputedStyle(box);
    const named = ["ink", "faint", "paper", "panel", "rule", "found"].map((name) => [
        name,
        root.getPropertyValue(`--${name}`),
    ]);
    return {...Object.fromEntries(named), fill: (style) => known.get(style) ?? fillOf(style)};
}

const timeline = {
    box: byId("timeline"),
    canvas: byId("timeline").querySelector("canvas"),

    setUp() {
        this.box.addEventListener("scroll", () => this.paint());
        this.canvas.addEventListener("wheel", (event) => this.turnWheel(event), {passive: false});
        this.canvas.addEventListener("pointerdown", (event) => {
            this.drag = {x: event.offsetX, range: this.range, hasMoved: false};
            this.canvas.setPointerCapture(event.pointerId);
        });
        this.canvas.addEventListener("pointermove", (event) => this.movePointer(event));
        this.canvas.addEventListener("pointerleave", () => this.describe());
        this.canvas.addEventListener("click", (event) => this.click(event));
        byId("closer").addEventListener("click", () => this.scale(0.5));
        byId("farther").addEventListener("click", () => this.scale(2));
        byId("whole").addEventListener("click", () => act(actions.setTime, []));
    },

    show(from, length) {
        const [begin, end] = this.model.whole;
        length = Math.round(Math.min(Math.max(length, SHORTEST_RANGE), end - begin));
        from = Math.round(Math.min(Math.max(from, begin), end - length));
        this.range = [from, from + length]; // the next turn of the wheel may come before the next drawing
        act(actions.setTime, length < end - begin ? this.range : []);
    },

    scale(factor, place = 0.5) {
        const [from, to] = this.range;
        this.show(from + (to - from) * place * (1 - factor), (to - from) * factor);
    },

    shift(part, [from, to] = this.range) {
        this.show(from + (to - from) * part, to - from);
    },

    turnWheel(event) {
        const sideways = event.deltaX || (event.shiftKey ? event.deltaY : 0);
        const pixels = event.deltaMode === 0 ? 1 : LANE_HEIGHT;
        if (event.ctrlKey || event.metaKey)
            this.scale(Math.exp(Math.max(Math.min(event.deltaY * pixels, 50), -50) / 100), event.offsetX / this.width);
        else if (Math.abs(sideways) >= Math.abs(event.deltaY)) this.shift((sideways * pixels) / this.width);
        else return;
        event.preventDefault();
    },

    movePointer(event) {
        const drag = event.buttons === 1 && this.drag;
        if (!drag) return this.describe(this.spanAt(event));
        drag.hasMoved ||= Math.abs(event.offsetX - drag.x) > 3;
        if (drag.hasMoved) this.shift((drag.x - event.offsetX) / this.width, drag.range);
    },

    click(event) {
        const span = !this.drag?.hasMoved && this.spanAt(event);
        if (!span) return;
        const length = Math.min(span.end, this.model.whole[1]) - span.start;
        if (event.detail === 2) return this.show(span.start - length / 20, length * 1.1);
        const names = [];
        for (let path = span.path; path >= 0; path = this.data.paths[2 * path])
            names.unshift(this.data.paths[2 * path + 1]);
        act(actions.chooseSpan, names);
    },

    spanAt({offsetX, offsetY}) {
        const spans =
            offsetY > AXIS_HEIGHT &&
            this.lines[Math.floor((offsetY - AXIS_HEIGHT + this.box.scrollTop) / LANE_HEIGHT)]?.spans;
        const perPixel = (this.range[1] - this.range[0]) / this.width;
        const time = this.range[0] + offsetX * perPixel;
        const near = (slack) => [spans[firstAfter(spans, time - slack)]].find((span) => span?.start <= time + slack);
        return spans ? (near(0) ?? near(2 * perPixel)) : undefined;
    },

    nameIn(span) {
        return this.data.paths[2 * span.path + 1];
    },

    labelOf(span) {
        const name = nameOf(this.nameIn(span)).text;
        if (span.count > 1) return `${countText(span.count)} calls of ${name}${span.isMixed ? " and others" : ""}`;
        return `${name} · ${span.end === Infinity ? "never ended" : quantityText(span.end - span.start, "ns")}`;
    },

    describe(span) {
        const busy =
            span?.count > 1
                ? ` · together ${quantityText(span.busy, "ns")} of ${quantityText(span.end - span.start, "ns")}`
                : "";
        byId("pointed").textContent = span
            ? `${this.labelOf(span)}${busy} · from ${quantityText(span.start, "ns", 6)}`
            : "Drag to move. Double-click a call, or turn the wheel with Ctrl, to zoom.";
    },

    paintSpan(pen, span, {left, width, top}) {
        const [name, colours] = [this.nameIn(span), this.palette];
        const isFound = this.matches?.({name, labels: {text: ""}});
        pen.globalAlpha = this.matches && !isFound ? 0.4 : 1;
        pen.fillStyle = isFound ? colours.found : colours.fill(span.isMixed ? "frame plain" : nameOf(name).style);
        pen.fillRect(left, top, width > 3 ? width - 1 : width, LANE_HEIGHT - 1);
        pen.fillStyle = colours.paper;
        for (let x = left + 2; span.count > 1 && x < left + width; x += 4) pen.fillRect(x, top + LANE_HEIGHT - 5, 2, 4);
        pen.globalAlpha = 1;
        pen.fillStyle = colours.ink;
        if (name === this.chosen && !span.isMixed) pen.fillRect(left, top, width > 3 ? width - 1 : width, 2);
        if (width < 24) return;
        const label = this.labelOf(span);
        const fits = span.count > 1 || pen.measureText(label).width <= width - 8;
        pen.fillText(shortened(fits ? label : nameOf(name).text, width - 8), left + 4, top + 13);
    },

    paintLine(pen, spans, top) {
        const [from, to] = this.range;
        const perNs = this.width / (to - from);
        for (let index = firstAfter(spans, from), edge = -1; index < spans.length && spans[index].start < to; index++) {
            const span = spans[index];
            const [left, right] = [
                Math.max((span.start - from) * perNs, 0),
                Math.min((span.end - from) * perNs, this.width),
            ];
            if (right <= edge) continue; // its pixel is taken
            edge = Math.max(right, left + 1);
            this.paintSpan(pen, span, {left, width: edge - left, top});
        }
    },

    paintAxis(pen) {
        const [from, to] = this.range;
        const least = ((to - from) * 110) / this.width;
        const step = [1, 2, 5, 10]
            .map((factor) => factor * 10 ** Math.floor(Math.log10(least)))
            .find((size) => size >= least);
        pen.fillStyle = this.palette.paper;
        pen.fillRect(0, 0, this.width, AXIS_HEIGHT);
        pen.fillStyle = this.palette.faint;
        for (let tick = Math.ceil(from / step); tick * step < to; tick++) {
            const x = Math.round(((tick * step - from) * this.width) / (to - from));
            const digits = Math.floor(Math.log10(tick * step || step)) - Math.floor(Math.log10(step)) + 1;
            pen.fillRect(x, 3, 1, AXIS_HEIGHT - 3);
            pen.fillText(tick === 0 ? "0" : quantityText(tick * step, "ns", Math.min(digits, 17)), x + 4, 14);
        }
    },

    paint() {
        if (this.box.hidden || this.box.clientWidth === 0) return;
        const [width, height] = [(this.width = this.box.clientWidth), this.box.clientHeight];
        Object.assign(this.canvas, {width: width * devicePixelRatio, height: height * devicePixelRatio});
        this.canvas.style.height = `${height}px`;
        const pen = this.canvas.getContext("2d");
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = ruler.font;
        this.palette = remembered(this, "palette", document.documentElement.className, () => paletteOf(document.body));
        const first = Math.floor(this.box.scrollTop / LANE_HEIGHT);
        this.lines.slice(first, first + height / LANE_HEIGHT + 1).forEach(({title, spans}, index) => {
            const top = AXIS_HEIGHT + (first + index) * LANE_HEIGHT - this.box.scrollTop;
            if (spans) return this.paintLine(pen, spans, top);
            pen.fillStyle = this.palette.panel;
            pen.fillRect(0, top, width, LANE_HEIGHT - 1);
            pen.fillStyle = this.palette.faint;
            pen.fillText(title, 4, top + 13);
        });
        this.paintAxis(pen);
    },

    /* The line of the chosen name that is nearest to the top of the box comes into sight. */
    reveal() {
        const [from, to] = this.range;
        const hasIt = ({spans}) =>
            spans?.some((span) => this.nameIn(span) === this.chosen && span.end > from && span.start < to);
        const first = Math.ceil(this.box.scrollTop / LANE_HEIGHT);
        if (this.lines.slice(first, first + (this.box.clientHeight - AXIS_HEIGHT) / LANE_HEIGHT).some(hasIt)) return;
        const index = this.lines.findIndex(hasIt);
        if (index >= 0) this.box.scrollTop = index * LANE_HEIGHT - this.box.clientHeight * 0.6;
    },

    draw({state, scope, row}) {
        const wasHidden = this.box.hidden;
        this.box.hidden = byId("time-controls").hidden = byId("merged").hidden = state.view !== "timeline";
        if (this.box.hidden) return;
        this.data = blockOf(contents.timeline);
        this.model = remembered(this, "model", 0, () => tracksOf(this.data));
        const {tracks, whole} = this.model;
        const own = tracks.filter((track) => String(track[scope.key]) === scope.value);
        const isOneProcess = tracks.every((track) => track.pid === tracks[0].pid);
        const titleOf = ({program, pid, tid, thread, kind}) => [
            !isOneProcess && `${program ?? "process"} (${pid})`,
            `thread ${thread ?? tid}`,
            kind,
        ];
        this.lines = (scope.key ? own : tracks).flatMap((track) => [
            {title: titleOf(track).filter(Boolean).join(" · ")},
            ...track.lines.map((spans) => ({spans})),
        ]);
        this.box.firstElementChild.style.height = `${AXIS_HEIGHT + this.lines.length * LANE_HEIGHT}px`;
        this.range = state.time.length > 0 ? state.time : whole;
        this.matches = state.search ? matcherOf(state.search) : null;
        byId("merged").textContent = timelineRemarks(this.data, this.model);
        const hasChanged = wasHidden || this.chosen !== row?.name;
        this.chosen = row?.name;
        if (hasChanged) this.reveal();
        this.paint();
        this.describe();
    },
};
