/* The state as the part of the address after #. */
/* global START, locate, load, nameOf, hottestOf, contents, blockOf */
/* exported addressOf, stateAt, keepAddress */

/* Browsers refuse a page that changes its address many times a second. */
const ADDRESS_PAUSE_MS = 120;

function addressOf({state, row, titles}) {
    const usual = {...START, metric: titles[0] ?? ""};
    const fields = Object.keys(START).filter((key) => String(state[key]) !== String(usual[key]));
    const pairs = fields.map((key) => [key, Array.isArray(state[key]) ? state[key].join("_") : state[key]]);
    return `#${new URLSearchParams(row ? [...pairs, ["name", nameOf(row.name).text]] : pairs)}`;
}

/* In a report that was made anew the ids mean other rows, and the link then goes by the row's name. */
function renamed(state, name) {
    const {tree, base} = locate(state);
    const known = tree.find(state.row);
    if (name === null || (known && nameOf(known.name).text === name)) return state;
    const number = blockOf(contents.names).findIndex(([text]) => text === name);
    const focus =
        hottestOf(
            base,
            base.nodes.filter((node) => node.name === number),
        )?.id ?? "";
    const fresh = {...state, focus, row: focus, zoom: "", open: [], closed: []};
    const next = locate(fresh).tree;
    return next === base ? fresh : {...fresh, row: next.root.children.find((node) => node.name === number)?.id ?? ""};
}

async function stateAt(address) {
    const fields = new URLSearchParams(address.slice(1));
    const state = {...START};
    for (const key of Object.keys(START).filter((field) => fields.get(field))) {
        state[key] = Array.isArray(START[key]) ? fields.get(key).split("_") : fields.get(key);
    }
    const [from, to] = state.time.map(Number);
    state.time = from >= 0 && to > from && Number.isFinite(to) ? [from, to] : [];
    await load(state);
    return renamed(state, fields.get("name"));
}

let addressTimer = 0;
let unwrittenAddress = null;

function flushAddress() {
    clearTimeout(addressTimer);
    if (unwrittenAddress !== null) history.replaceState(null, "", unwrittenAddress);
    unwrittenAddress = null;
}

/* The browser's Back button undoes a zoom or a change of view, and not every step through the table. */
function keepAddress(shown, before) {
    const place = ({state}) =>
        JSON.stringify([state.view, state.metric, state.of, state.zoom, state.view.startsWith("calle") && state.focus]);
    if (before && place(shown) !== place(before)) {
        flushAddress();
        history.pushState(null, "", addressOf(shown));
        return;
    }
    clearTimeout(addressTimer);
    unwrittenAddress = addressOf(shown);
    addressTimer = setTimeout(flushAddress, ADDRESS_PAUSE_MS);
}

addEventListener("popstate", () => (unwrittenAddress = null));
