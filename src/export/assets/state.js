/* The one state of the page, and the trees that it names. Nothing changes a state; an action makes a new one. */
/* global contents, loadBlocks, treeOf, titlesOf, hottestOf, bottomUpOf, relativesOf */
/* exported START, SCOPES, VIEWS, isRooted, load, locate */

const START = Object.freeze({
    view: "top",
    metric: "", // a sheet's title
    of: "", // a scope's id
    focus: "", // outside the top-down tree, the node of that tree from which the reader came
    row: "", // the chosen node
    kept: "", // the chosen name, while the view has no row for it
    zoom: "",
    search: "",
    sort: "", // a column's key after + or -
    fold: "", // "all" or "none" overrides the tree's own choice
    open: [], // these nodes and all above them are unfolded
    closed: [],
    time: [], // what the timeline shows, in ns
});

const VIEWS = {
    top: "Top down",
    bottom: "Bottom up",
    flat: "Flat",
    callers: "Callers",
    callees: "Callees",
    timeline: "Timeline",
};

/* Whether the view is about one name. */
const isRooted = (view) => view === "callers" || view === "callees";

const SCOPES = contents.scopes.map(([key, value, own, flat, lines]) => ({
    id: key ? `${key}=${value}` : "",
    key,
    value,
    own,
    flat,
    lines,
}));

const scopeOf = (state) => SCOPES.find((scope) => scope.id === state.of) ?? SCOPES[0];

/* Unpacks all that `locate` needs for this state. */
function load(state) {
    const {own, flat, lines} = scopeOf(state);
    const special = {flat, timeline: contents.timeline}[state.view];
    return loadBlocks(
        contents.names,
        ...new Set([SCOPES[0].own, own, lines, Number.isInteger(special) ? special : null]),
    );
}

function viewsOf(scope, base) {
    const inverts = contents.isInvertible && base.hasParts;
    const has = {
        top: true,
        bottom: inverts,
        flat: scope.flat !== null,
        callers: inverts,
        callees: inverts,
        timeline: contents.timeline !== null,
    };
    return Object.keys(VIEWS).filter((view) => has[view]);
}

/* `base` is the top-down tree, and `tree` that of the view. An address may name what is not there. */
function locate(wanted) {
    const [scope, titles] = [scopeOf(wanted), titlesOf(SCOPES[0])];
    const metric = titles.includes(wanted.metric) ? wanted.metric : (titles[0] ?? "");
    const base = treeOf(scope, "own", metric);
    const views = viewsOf(scope, base);
    const view = views.includes(wanted.view) ? wanted.view : "top";
    const known = view === "top" || view === "timeline" ? undefined : base.find(wanted.focus);
    const focus = known ?? (isRooted(view) ? hottestOf(base, base.nodes) : undefined);
    let tree = base;
    if (view === "flat") tree = treeOf(scope, "flat", metric);
    if (view === "bottom") tree = bottomUpOf(base);
    if (isRooted(view)) tree = relativesOf(base, view, focus);
    const state = {...wanted, view, metric, of: scope.id, focus: focus?.id ?? "", search: wanted.search.trim()};
    return {state, scope, titles, views, base, tree, focus};
}
