/* Elements are made one by one and names set as text, so that no name is ever parsed as markup. */
/* exported byId, element, shape, rowDrawings */
"use strict";

const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (value !== undefined) node.setAttribute(name, value);
    }
    node.append(...children);
    return node;
}

function element(tag, attributes, ...children) {
    return filled(document.createElement(tag), attributes, children);
}

function shape(tag, attributes, ...children) {
    return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const linesById = new Map();

function lineOf(id, number) {
    if (!linesById.has(id)) linesById.set(id, byId(id).textContent.split("\n"));
    return linesById.get(id)[number] ?? "";
}

/* The lists of canvas.c: a number stands for a shared part, a pair is a path, and the rest are text. */
function shapesOf(list) {
    return list.flatMap((item) => {
        if (typeof item === "number") return shapesOf(JSON.parse(`[${lineOf("parts", item).slice(0, -1)}]`));
        const [style, content, x, y] = item;
        if (x === undefined) return shape("path", {class: style, d: content});
        return shape("text", {class: style, x, y}, content);
    });
}

async function unpack(base64) {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

/* The drawings of the row with this number; see page_drawings.c. */
async function rowDrawings(number, {blockRows, drawingWidth: width}) {
    const block = lineOf("drawings", Math.floor(number / blockRows));
    const line = block ? (await unpack(block)).split("\n")[number % blockRows] : "";
    return JSON.parse(`[${line}]`).map((list) => {
        const height = list.pop();
        const attributes = {class: "figure", width, height, viewBox: `0 0 ${width} ${height}`, role: "group"};
        return shape("svg", attributes, ...shapesOf(list));
    });
}
