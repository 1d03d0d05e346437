/* Unpacks what the command wrote; see page/page.h. */
/* global byId, shape */
/* exported contents, loadBlocks, blockOf, nameOf, numberOfName, remembered, drawingsOf */

const contents = JSON.parse(byId("contents").textContent);
const unpacked = new Map();

function unpack(number) {
    const text = atob(byId(`block${number}`).textContent);
    const bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

/* A number may be null, for a block that the page does not have. */
async function loadBlocks(...numbers) {
    const missing = numbers.filter((number) => number !== null && !unpacked.has(number));
    await Promise.all(missing.map(async (number) => unpacked.set(number, JSON.parse(await unpack(number)))));
}

const blockOf = (number) => unpacked.get(number);

function nameOf(number) {
    const [text, style, file, line, full] = blockOf(contents.names)[number];
    return {text, style, full, position: file && line ? `${file}:${line}` : file};
}

/* -1 if the report has no such name. */
const numberOfName = (wanted) => blockOf(contents.names).findIndex(([text]) => text === wanted);

/* Gives what `make` gave the last time that this slot of `owner` was asked for with the same key. */
function remembered(owner, slot, key, make) {
    owner.memory ??= {};
    if (!owner.memory[slot] || owner.memory[slot].key !== key) owner.memory[slot] = {key, value: make()};
    return owner.memory[slot].value;
}

/* The lists of canvas.c: a number stands for a shared part, a pair is a path, and the rest are text. */
function shapesOf(list, parts) {
    return list.flatMap((item) => {
        if (typeof item === "number") return shapesOf(JSON.parse(`[${parts[item].slice(0, -1)}]`), parts);
        const [style, content, x, y] = item;
        if (x === undefined) return shape("path", {class: style, d: content});
        return shape("text", {class: style, x, y}, content);
    });
}

async function drawingsOf(number) {
    const {drawingWidth: width, blockRows} = contents;
    const index = contents.drawings[Math.floor(number / blockRows)];
    const parts = remembered(contents, "parts", 0, async () => (await unpack(contents.parts)).split("\n"));
    const block = remembered(contents, "drawings", index, async () => JSON.parse(await unpack(index)));
    const [lines, rows] = await Promise.all([parts, block]);
    return rows[number % blockRows].map((list) => {
        const top = 22; // the room for a heading, which the details have already
        const height = list.at(-1) - top;
        const attributes = {class: "figure", width, height, viewBox: `0 ${top} ${width} ${height}`, role: "group"};
        return shape("svg", attributes, shapesOf(list.slice(0, -1), lines));
    });
}
