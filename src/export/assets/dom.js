/* Elements are made one by one and names set as text, so that no name is ever parsed as markup. */
/* exported byId, element, shape, button, shortened, textWidth */
"use strict";

const byId = (id) => document.getElementById(id);

/* An attribute or a child that is undefined, null or false is left out. `style` is an object. */
function filled(node, {style, ...attributes}, children) {
    const isThere = (value) => value !== undefined && value !== null && value !== false;
    for (const [name, value] of Object.entries(attributes)) {
        if (isThere(value)) node.setAttribute(name, value);
    }
    for (const [name, value] of Object.entries(style ?? {})) node.style.setProperty(name, value);
    for (const child of children.flat()) {
        if (isThere(child)) node.append(child);
    }
    return node;
}

function element(tag, attributes, ...children) {
    return filled(document.createElement(tag), attributes, children);
}

function shape(tag, attributes, ...children) {
    return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function button(attributes, onClick, ...children) {
    const node = element("button", {type: "button", ...attributes}, ...children);
    node.addEventListener("click", onClick);
    return node;
}

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;
const textWidth = (text) => ruler.measureText(text).width;

/* The text, without its middle if that is needed to fit so many pixels. */
function shortened(text, room) {
    const width = room > 14 ? textWidth(text) : Infinity;
    if (width <= room) return text;
    const letters = [...text];
    const cut = (kept) => {
        const head = Math.ceil(kept * (kept > 12 ? 0.6 : 1));
        return `${letters.slice(0, head).join("")}…${letters.slice(letters.length - kept + head).join("")}`;
    };
    let kept = Math.floor((letters.length * room) / width) - 1;
    while (kept > 1 && textWidth(cut(kept)) > room) kept--;
    return kept > 1 ? cut(kept) : "";
}
