/* Seeded random actions. After each, the flame graph, the table, the details and the address must agree. */
/* global shown, addressOf, layFrames, latest */
const assert = require("node:assert/strict");

/* Runs in the page, since a round trip for each step would cost more than the step. Gives what went wrong. */
async function wander(seed, steps) {
    const draw = (count) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * count);
    const one = (items) => items[draw(items.length)];
    const all = (selector) =>
        [...document.querySelectorAll(selector)].filter((node) => node.getClientRects().length > 0);
    const pick = (selector) => one(all(selector));
    const press = (node, detail = 1) => node?.dispatchEvent(new MouseEvent("mousedown", {bubbles: true, detail}));
    const fill = (control, value, type) => Object.assign(control, {value}).dispatchEvent(new Event(type));
    const keys = [
        "ArrowDown",
        "ArrowUp",
        "ArrowLeft",
        "ArrowRight",
        "PageDown",
        "Home",
        "End",
        "Enter",
        "Escape",
        "n",
        "N",
        "w",
        "d",
    ];
    const moves = {
        key: () => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: one(keys), bubbles: true})),
        frame: () => press(pick("#flame g g rect")),
        zoomFrame: () =>
            [1, 2].forEach(
                (
                    (node) => (detail) =>
                        press(node, detail)
                )(pick("#flame g g rect")),
            ),
        row: () => press(pick("#rows > *")),
        fold: () => press(pick("#rows [aria-expanded] .fold")),
        view: () => pick("#views button")?.click(),
        tool: () => pick("#zoom, #unzoom, #fold, #unfold")?.click(),
        sort: () => pick("#head button").click(),
        link: () => pick("#details .link, #found .link")?.click(),
        list: () => [pick("select")].forEach((list) => list && fill(list, one([...list.options]).value, "change")),
        search: () => fill(pick("#search"), one(["", "", "a", "LEX", "ins", "so", "e", "=", "nothing", "4"]), "input"),
    };
    const isWithin = (node, box) => {
        const [inner, outer] = [node.getBoundingClientRect(), document.querySelector(box).getBoundingClientRect()];
        return inner.top >= outer.top - 2 && inner.bottom <= outer.bottom + 2;
    };
    const faults = (move) => {
        const {state, rows, row, zoom, picture, isOpen} = shown;
        if (!row) return all("#rows > *, #details h2, .outline").length > 0 && "a row is shown where none is chosen";
        const [line, ...others] = all("#rows [aria-selected=true]");
        const [heading] = all("#details h2");
        if (rows.filter((node) => node === row).length !== 1) return "the table lacks the chosen row";
        if (move !== "fold" && !(line && others.length === 0 && isWithin(line, "#grid")))
            return "the chosen row is out of sight";
        if (line && (line.dataset.id !== heading.dataset.id || line.firstChild.textContent !== heading.textContent))
            return "the details are of another row";
        const address = new URLSearchParams(addressOf(shown).slice(1));
        if (address.get("row") !== heading.dataset.id || address.get("name") !== heading.textContent)
            return "the address is of another row";
        const listed = new Set(rows);
        if (zoom && (rows[0] !== zoom || (isOpen(zoom) && !zoom.children.every((child) => listed.has(child)))))
            return "the table is not that of the zoom";
        if (/NaN|undefined|null|false|\[object/.test(document.querySelector("#explorer").textContent))
            return "no figure";
        if (!picture || state.view === "timeline" || !picture.target) return false;
        const outline = all(".outline").find((node) => node.dataset.id === picture.target.id);
        if (!outline || !isWithin(outline, "#flame")) return "the chosen frame is out of sight";
        if (state.view === "flat" ? picture.target.name !== row.name : outline.dataset.id !== row.id)
            return "the frame is of another row";
        const isTooWide = ({left, width}) => left < 0 || left + width > 1 + 1e-9;
        return layFrames(picture, 1000).levels.flat().some(isTooWide) && "a frame juts out";
    };
    for (const done = []; done.length < steps;) {
        done.push(one([...Object.keys(moves), "key", "key"]));
        moves[done.at(-1)]();
        for (let seen; seen !== latest;) await (seen = latest);
        const fault = faults(done.at(-1));
        if (fault) return `${fault} after ${done} at ${addressOf(shown)}`;
    }
    while (location.hash !== addressOf(shown)) await new Promise((resolve) => setTimeout(resolve, 10));
    return "";
}

/* All but where the boxes are scrolled to. */
function everything() {
    const text = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
    const frames =
        shown.picture &&
        layFrames(shown.picture, 1000)
            .levels.flat()
            .map(({node, left, width}) => [node?.id, left, width]);
    return {
        address: addressOf(shown),
        rows: shown.rows.map((node) => [node.id, shown.isOpen(node)]),
        frames,
        texts: text("#details, #notice, #caption, #found, #head, #views [aria-pressed=true]"),
        controls: [...document.querySelectorAll("select, input")].map((control) => control.value),
    };
}

/* Each leg ends by loading the address anew, which must show the same. */
async function walk(reader, file, seed, legs, steps) {
    await reader.open(file);
    for (let leg = 0; leg < legs; leg++) {
        assert.equal(
            await reader.page.evaluate(wander, 1000 * seed + leg, steps),
            "",
            `${file}, seed ${seed}, leg ${leg}`,
        );
        const before = await reader.page.evaluate(everything);
        await reader.open(file, await reader.page.evaluate(() => location.hash));
        assert.deepEqual(await reader.page.evaluate(everything), before);
    }
}

module.exports = {walk};
