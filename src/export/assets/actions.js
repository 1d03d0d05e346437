/* All that a reader can do. Each takes what is shown and gives the next state, or a promise of it. */
/* global START, load, locate, unfolded, lineage, largest, nodesNamed, hottestOf, findingsOf, isRooted */
/* global nameOf, numberOfName */
/* exported actions */

/* The node of the top-down tree that stands for a row of any view. */
function anchorOf({base, tree, focus}, row) {
    if (!row || tree === base) return row ?? focus;
    const named = row.parts?.map((part) => part.at) ?? nodesNamed(base, row);
    return named.includes(focus) ? focus : (largest(named, (node) => node.width) ?? row);
}

/* The node with the same path in another tree. */
function samePath(tree, node) {
    const descend = (found, {name, labels}) =>
        found?.children.find((child) => child.name === name && child.labels.text === labels.text);
    return node && lineage(node).reduce(descend, tree.root);
}

/* The node that a move takes along. If a name is being kept, this tree may have none. */
function carried(shown) {
    const {state, focus, row} = shown;
    if (!state.kept) return anchorOf(shown, row);
    return focus && nameOf(focus.name).text === state.kept ? focus : undefined;
}

/* To another view, metric or thread, with the same row or else the same name. Where that has no row, it is kept. */
async function move(shown, changes, anchor = carried(shown)) {
    const {view, metric, of, search, sort, time, kept} = shown.state;
    const state = {...START, view, metric, of, search, time, ...changes};
    if (state.view === view) state.sort = sort;
    /* The search has found its name, and would hide those around it. */
    if (isRooted(changes.view)) state.search = "";
    await load(state);
    const {base} = locate(state);
    const name = anchor ? nameOf(anchor.name).text : kept;
    const namesakes = (number) => base.nodes.filter((one) => one.name === number);
    const node =
        (anchor && (samePath(base, anchor) ?? hottestOf(base, nodesNamed(base, anchor)))) ??
        hottestOf(base, name ? namesakes(numberOfName(name)) : []);
    const next = locate({...state, focus: node?.id ?? ""});
    const isAlike = (one) => one.name === node?.name && one.labels.text === node.labels.text;
    const row = next.tree === base ? node : next.tree.root.children.find(isAlike);
    const zoom = next.tree === base && shown.tree === shown.base ? samePath(base, shown.zoom) : undefined;
    return {...next.state, row: row?.id ?? "", kept: row ? "" : name, zoom: zoom?.id ?? ""};
}

const choose = ({state}, node) => (node ? {...state, row: node.id, kept: ""} : state);

function fold(shown, node, opens = !shown.isOpen(node)) {
    const {state, tree, row} = shown;
    if (opens) return unfolded(state, tree, node);
    const closed = [...state.closed.filter((id) => id !== node.id), node.id];
    return {...state, closed, row: lineage(row).includes(node) ? node.id : state.row};
}

function zoom(shown, node) {
    if (!node) return shown.state;
    if (shown.state.view === "flat") {
        return shown.views.includes("callers") ? move(shown, {view: "callers"}, anchorOf(shown, node)) : shown.state;
    }
    return {...choose(shown, node), zoom: node.id, closed: shown.state.closed.filter((id) => id !== node.id)};
}

const actions = {
    move,
    choose,
    fold,
    zoom,
    step: (shown, by) => choose(shown, shown.rows[Math.min(Math.max(shown.place + by, 0), shown.rows.length - 1)]),
    unzoom: ({state}) => ({...state, zoom: ""}),
    setTime: ({state}, time) => ({...state, time}),

    /* A frame beside the flat table stands for its name. */
    chooseFrame: (shown, node) => (shown.state.view === "flat" ? move(shown, {}, node) : choose(shown, node)),

    /* A caller or a callee in the details. */
    follow: (shown, node) => move(shown, {}, anchorOf({...shown, tree: node.tree}, node)),

    /* The other links of the details are about their row, also while a name is being kept. */
    moveRow: (shown, changes) => move(shown, changes, anchorOf(shown, shown.row)),

    /* Where the chosen row's name is the root already, the button of that view still takes the chosen name. */
    setView: (shown, view) => (shown.views.includes(view) ? move(shown, {view}) : shown.state),

    left(shown) {
        const {row, zoom: top, isOpen} = shown;
        if (row?.children.length > 0 && isOpen(row)) return fold(shown, row, false);
        return choose(shown, row !== top && row?.depth > 1 && row.parent);
    },

    right(shown) {
        const {row, rows, place, isOpen} = shown;
        if (!(row?.children.length > 0)) return shown.state;
        return isOpen(row) ? choose(shown, rows[place + 1]) : fold(shown, row, true);
    },

    foldAll({state, row, zoom: top}, folding) {
        const outermost = folding === "all" ? lineage(row)[top?.depth ?? 0] : row;
        return {...state, fold: folding, open: [], closed: [], row: (outermost ?? row)?.id ?? ""};
    },

    /* A press sorts the usual way, a second the other way, and a third brings back the first order. */
    sort({state}, {key, isWords}) {
        const orders = isWords ? [`+${key}`, `-${key}`] : [`-${key}`, `+${key}`];
        return {...state, sort: orders[orders.indexOf(state.sort) + 1] ?? ""};
    },

    /* With no row named, the best match is chosen. The zoom ends only if all matches lie outside it. */
    search({state, tree, zoom: top}, text) {
        const fresh = {...state, search: text.trim(), fold: "", open: [], closed: []};
        if (!fresh.search) return fresh;
        const finds = (within) => findingsOf(tree, fresh.search, within).found.length > 0;
        return {...fresh, row: "", kept: "", zoom: top && (finds(top) || !finds()) ? top.id : ""};
    },

    nextMatch(shown, by) {
        const found = shown.findings?.found ?? [];
        const place = found.indexOf(shown.row);
        return choose(shown, found.at(place < 0 ? 0 : (place + by) % found.length));
    },

    /* A path of the timeline may be in another metric's sheet. */
    chooseSpan(shown, path) {
        const descend = (nodes, name) => nodes.flatMap((node) => node.children.filter((child) => child.name === name));
        for (const metric of [shown.state.metric, ...shown.titles]) {
            const [node] = path.reduce(descend, [locate({...shown.state, metric}).base.root]);
            if (node?.row) return metric === shown.state.metric ? choose(shown, node) : move(shown, {metric}, node);
        }
        return shown.state;
    },
};
