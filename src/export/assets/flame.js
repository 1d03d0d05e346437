/* Zoom and search for the flame graph, whose frames come with their places, colours and figures. */
/* global byId, shape */
/* exported Flame */

const FRAME_PADDING = 4;

class Flame {
    /* `top` is the branch whose children are the top row. `onChoose` gets a branch. */
    constructor(top, measures, onChoose) {
        Object.assign(this, {top, measures, zoomed: top, chosen: null, found: null, box: byId("flame")});
        this.ruler = document.createElement("canvas").getContext("2d");
        this.branches = new WeakMap();
        const branchAt = (event) => this.branches.get(event.target.closest("g"));
        this.box.addEventListener("click", (event) => {
            const branch = branchAt(event);
            if (!branch) return;
            this.zoom(branch === this.zoomed ? branch.parent : branch);
            onChoose(branch);
        });
        this.box.addEventListener("mouseover", (event) => this.describe(branchAt(event)));
        this.box.addEventListener("mouseleave", () => this.describe(null));
        byId("unzoom").addEventListener("click", () => this.zoom(top));
        window.addEventListener("resize", () => this.draw());
        this.describe(null);
    }

    describe(branch) {
        byId("pointed").textContent = branch
            ? [branch.name, branch.figure, `${this.percent(branch.total)} of all`].filter(Boolean).join(" · ")
            : "Click a frame to zoom in and to choose its row.";
    }

    percent(total) {
        return `${((100 * total) / this.top.total).toFixed(1)}%`;
    }

    /* What lies in or under the found frames, counted once. */
    foundTotal(branch = this.top) {
        if (branch !== this.top && this.found.has(branch)) return branch.total;
        return branch.children.reduce((sum, child) => sum + this.foundTotal(child), 0);
    }

    zoom(branch) {
        if (!(branch.total > 0)) return;
        this.zoomed = branch;
        byId("unzoom").disabled = branch === this.top;
        this.draw();
    }

    fit(name, figure, room) {
        const fits = (text) => this.ruler.measureText(text).width <= room;
        if (figure && fits(`${name} · ${figure}`)) return `${name} · ${figure}`;
        if (fits(name)) return name;
        const letters = [...name];
        const shortened = (kept) => {
            const head = Math.ceil(kept * 0.65);
            return `${letters.slice(0, head).join("")}…${letters.slice(letters.length - kept + head).join("")}`;
        };
        let kept = Math.floor((letters.length * room) / this.ruler.measureText(name).width);
        while (kept > 1 && !fits(shortened(kept))) kept--;
        return kept > 1 ? shortened(kept) : "";
    }

    addFrame(branch, level, state) {
        const x = Math.max(branch.start - this.zoomed.start, 0) * this.scale;
        const width = Math.min(branch.total, this.zoomed.total) * this.scale;
        const place = {x, y: level * this.measures.rowHeight, width, height: this.measures.rowHeight};
        const found = branch.found ?? this.found?.has(branch);
        const frame = shape("g", {class: found ? "found" : state}, shape("rect", {class: branch.style, ...place}));
        const label = width > 3 * FRAME_PADDING ? this.fit(branch.name, branch.figure, width - 2 * FRAME_PADDING) : "";
        const isCutCount = !branch.root && label !== branch.name; // only a crowd has no root
        if (label && !isCutCount) frame.append(shape("text", {x: x + FRAME_PADDING, y: place.y + 14}, label));
        this.branches.set(frame, branch);
        if (branch === this.chosen) {
            const inset = {x: x + 1, y: place.y + 1, width: Math.max(width - 2, 1), height: place.height - 2};
            this.outline = shape("rect", {class: "outline", ...inset});
        }
        this.picture.append(frame);
        this.levels = Math.max(this.levels, level + 1);
    }

    /* Neighbours that are too thin to see become one frame, as in plot_flame.c. */
    addChildren(parent, level) {
        const isWide = (total) => total * this.scale >= this.measures.thinnest;
        let crowd = null;
        for (const child of [...parent.children, null]) {
            if (child && !isWide(child.total)) {
                crowd ??= {parent, start: child.start, total: 0, children: [], style: "frame plain", found: false};
                crowd.total += child.total;
                crowd.children.push(child);
                crowd.found ||= Boolean(this.found?.has(child));
                continue;
            }
            if (crowd && isWide(crowd.total)) {
                crowd.name = `${crowd.children.length.toLocaleString("en")} small rows`;
                this.addFrame(crowd, level);
            }
            crowd = null;
            if (!child) break;
            this.addFrame(child, level);
            this.addChildren(child, level + 1);
        }
    }

    draw() {
        const width = this.box.clientWidth;
        const picture = shape("svg", {class: "figure", width, role: "img", "aria-label": "Flame graph of the rows"});
        Object.assign(this, {picture, scale: width / this.zoomed.total, outline: null, levels: 0});
        this.ruler.font = `12px ${getComputedStyle(this.box).fontFamily}`;
        const above = [];
        for (let branch = this.zoomed; branch !== this.top; branch = branch.parent) above.unshift(branch);
        above.forEach((branch, level) => this.addFrame(branch, level, branch === this.zoomed ? undefined : "above"));
        this.addChildren(this.zoomed, above.length);
        if (this.outline) picture.append(this.outline);
        /* It never shrinks, so that the table stays under the pointer. */
        this.height = Math.max(this.height ?? 0, this.levels * this.measures.rowHeight);
        picture.setAttribute("height", this.height);
        picture.style.height = `${this.height}px`;
        this.box.classList.toggle("searching", this.found !== null);
        this.box.replaceChildren(picture);
        if (this.box.clientWidth < width) this.draw(); // a scroll bar has appeared
    }
}
