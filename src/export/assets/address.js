/* The state as the part of the address after #. */
/* global START, locate, load, isRooted, nameOf, numberOfName, largest, heatOf, lineage, walk */
/* exported addressOf, stateAt, keepAddress */

/* Browsers refuse a page that changes its address many times a second. */
const ADDRESS_PAUSE_MS = 120;

/* A short hash of the nodes' names and labels, which is the same in every report. */
function markOf(nodes) {
    let hash = 0x811c9dc5;
    for (const {name, labels} of nodes) {
        for (const letter of `${nameOf(name).text}\n${labels.text}\n`) {
            hash = Math.imul(hash ^ letter.codePointAt(0), 0x01000193);
        }
    }
    return (hash >>> 0).toString(36);
}

/*
 * In a report that was made anew the ids mean other rows, so the address also has each one's name and mark. The subject
 * is the name whose callers or callees are shown. It is the same on any path.
 */
const LINKED = {
    subject: {id: "focus", mark: (node) => markOf([node]), noun: "name"},
    within: {id: "zoom", mark: (node) => markOf(lineage(node)), noun: "zoom"},
    name: {id: "row", mark: (node) => markOf(lineage(node)), noun: "row"},
};

function addressOf({state, focus, zoom, row}) {
    const fields = Object.keys(START).filter((key) => String(state[key]) !== String(START[key]));
    const pairs = fields.map((key) => [key, Array.isArray(state[key]) ? state[key].join("_") : state[key]]);
    const subject = isRooted(state.view) ? focus : state.view === "bottom" && lineage(row)[0];
    for (const [key, node] of Object.entries({subject, within: zoom, name: row})) {
        if (node) pairs.push([key, nameOf(node.name).text], [`${key}.mark`, LINKED[key].mark(node)]);
    }
    return `#${new URLSearchParams(pairs)}`;
}

/* One of LINKED, among `tops` and all below them: by its id, or else its mark, or else its name. */
function linkedNode({fields, remarks}, key, tree, tops, isDeep = true) {
    const {id, mark, noun} = LINKED[key];
    const [known, name, wanted] = [tree.find(fields.get(id) ?? ""), fields.get(key), fields.get(`${key}.mark`)];
    if (name === null) return known;
    const [number, named] = [numberOfName(name), []];
    if (known?.name === number && (wanted === null || mark(known) === wanted)) return known;
    walk(tops, (node) => {
        if (node.name === number) named.push(node);
        return isDeep;
    });
    const same = wanted !== null && named.find((node) => mark(node) === wanted);
    if (named.length === 0) remarks.push(`The link's ${noun} “${name}” was not found.`);
    else if (!same && fields.has(id)) remarks.push(`The link's ${noun} “${name}” was found only by its name.`);
    const sizeOf = (node) => (node.row ? (key === "within" ? node.width : heatOf(tree, node)) : -Infinity);
    return same || largest(named, sizeOf);
}

/* The state with the ids that the link's names have in this report. */
function followed(link, wanted) {
    const {fields} = link;
    const {state, base, tree: bottomUp} = locate(wanted);
    for (const [key, noun] of Object.entries({view: "view", metric: "metric", of: "choice of"})) {
        if (fields.get(key) && fields.get(key) !== state[key]) {
            link.remarks.push(`The link's ${noun} “${fields.get(key)}” was not found.`);
        }
    }
    const isBottom = state.view === "bottom";
    const hasSubject = isBottom || isRooted(state.view);
    if (hasSubject && !fields.has("subject") && !fields.has("focus") && fields.has("name")) {
        fields.set("subject", fields.get("name"));
    }
    const source = isBottom ? bottomUp : base;
    const subject = hasSubject && linkedNode(link, "subject", source, source.root.children, !isBottom);
    const fresh = {...state, zoom: "", row: "", open: [], closed: []};
    if (hasSubject && !subject && fields.has("subject")) return {...fresh, focus: ""};
    const focus = subject && !isBottom ? subject.id : state.focus;
    const {tree} = locate({...state, focus});
    const tops = subject && isBottom ? [subject] : tree.root.children;
    const isDeep = !isBottom || Boolean(subject && fields.has("row"));
    const zoom = linkedNode(link, "within", tree, tops, isDeep);
    const row = tops.length > 0 && linkedNode(link, "name", tree, zoom ? [zoom] : tops, isDeep);
    const ids = {focus, zoom: zoom?.id ?? "", row: (row || zoom || (isBottom && subject))?.id ?? ""};
    return {...(!state.row || ids.row === state.row ? state : fresh), ...ids};
}

/* Gives the state, and remarks on what the address names in vain. */
async function stateAt(address) {
    const fields = new URLSearchParams(address.slice(1));
    const state = {...START};
    for (const key of Object.keys(START).filter((field) => fields.get(field))) {
        state[key] = Array.isArray(START[key]) ? fields.get(key).split("_") : fields.get(key);
    }
    const [from, to] = state.time.map(Number);
    state.time = from >= 0 && to > from && Number.isFinite(to) ? [from, to] : [];
    await load(state);
    const remarks = [];
    return {state: followed({fields, remarks}, state), remarks};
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
        JSON.stringify([state.view, state.metric, state.of, state.zoom, isRooted(state.view) && state.focus]);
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
