/* The bars above the picture and the table. */
/* global byId, element, button, contents, blockOf, nameOf, countText, percentText, countInSheet, SCOPES, VIEWS */
/* global isRooted, findingsOf, actions, act */
/* exported setUpControls, drawControls, captionOf */

const VIEW_HINTS = {
    top: "Each row's children are what it calls",
    bottom: "Each name's self time, and the callers that it came through",
    flat: "Each name once, wherever it is called",
    callers: "Who calls the chosen name",
    callees: "What the chosen name calls",
    timeline: "The calls in the order of time",
};

function setUpControls({titles}) {
    const option = (value, text) => element("option", {value}, text);
    Object.entries(VIEWS).forEach(([view, text], index) =>
        byId("views").append(
            button(
                {"data-view": view, title: `${VIEW_HINTS[view]} (${index + 1})`},
                () => act(actions.setView, view),
                text,
            ),
        ),
    );
    for (const title of titles) byId("metric").append(option(title, title));
    const keys = [...new Set([...SCOPES.slice(1).map((scope) => scope.key), ...contents.unoffered])];
    byId("scope").append(option("", `all ${keys.includes("rank") ? "ranks" : "threads"}`));
    for (const scope of SCOPES.slice(1)) byId("scope").append(option(scope.id, `${scope.key} ${scope.value}`));
    for (const key of contents.unoffered) {
        byId("scope").append(element("option", {disabled: ""}, `too large to list: use --where ${key}=…`));
    }
    byId("metric").hidden = titles.length < 2;
    byId("scope").hidden = keys.length === 0;
    byId("metric").addEventListener("change", ({target}) => act(actions.move, {metric: target.value}));
    byId("scope").addEventListener("change", ({target}) => act(actions.move, {of: target.value}));
    byId("search").addEventListener("input", ({target}) => act(actions.search, target.value));
    byId("zoom").addEventListener("click", () => act((shown) => actions.zoom(shown, shown.row)));
    byId("unzoom").addEventListener("click", () => act(actions.unzoom));
    byId("fold").addEventListener("click", () => act(actions.foldAll, "all"));
    byId("unfold").addEventListener("click", () => act(actions.foldAll, "none"));
}

/* What part of the zoom, or else of the whole, lies in the matches. Flat rows overlap, so their frames are measured. */
function shareText({state, picture, zoom}) {
    if (!picture || picture.tree.labelColumns.length > 0 || contents.isComparison || contents.isFlat) return "";
    const share = findingsOf(picture.tree, state.search, zoom).width / (zoom ?? picture.tree.root).width;
    const whole = zoom ? "it" : isRooted(state.view) ? "its total" : "all";
    return Number.isFinite(share) ? `, ${percentText(share)} of ${whole}` : "";
}

/* The count and the share are of the same rows. Other metrics that have the name are a click away. */
function findingsText(shown) {
    const {state, scope, zoom, findings} = shown;
    if (!findings) return [];
    const {length} = findings.found;
    const table = blockOf(state.view === "flat" ? scope.flat : scope.own);
    const elsewhere = table.sheets
        .filter((sheet) => sheet.title !== state.metric && (length === 0 || !sheet.isRepeated))
        .map((sheet) => [sheet.title, countInSheet(table, sheet, state.search)])
        .filter(([, count]) => count > 0);
    const go = async (shown, metric) => ({...(await actions.move(shown, {metric})), row: "", kept: "", zoom: ""});
    return [
        length > 0 ? `${countText(length)} found${zoom ? " in the zoom" : ""}${shareText(shown)}` : "None found here",
        ...elsewhere.map(([metric, count]) =>
            button({class: "link"}, () => act(go, metric), `${countText(count)} in ${metric}`),
        ),
    ];
}

/* What the table's rows are. */
function captionOf({state, scope, tree, focus, zoom, views}) {
    const name = focus && nameOf(focus.name).text;
    const what = {callers: `Callers of ${name}`, callees: `Callees of ${name}`, timeline: VIEWS.top}[state.view];
    return [
        views.length > 1 && (what ?? VIEWS[state.view]),
        state.metric,
        scope.key && `${scope.key} ${scope.value}`,
        tree.sharedLabels,
        zoom && `within ${nameOf(zoom.name).text}`,
    ]
        .filter(Boolean)
        .join(" · ");
}

/* Only the keys that do something here. */
function drawKeys({views, tree}) {
    const keyOf = (view) => element("kbd", {}, Object.keys(VIEWS).indexOf(view) + 1);
    byId("view-keys").replaceChildren(...(views.length > 1 ? [...views.map(keyOf), " views"] : []));
    byId("tree-keys").hidden = !tree.nests;
}

function drawControls(shown, remarks) {
    const {state, views, tree, zoom, row} = shown;
    const kept = row && state.kept && `“${state.kept}” has no row here. It stays chosen until you choose another.`;
    byId("notice").textContent = [...remarks, kept].filter(Boolean).join(" ");
    drawKeys(shown);
    for (const control of byId("views").children) {
        control.hidden = views.length < 2 || !views.includes(control.dataset.view);
        control.setAttribute("aria-pressed", control.dataset.view === state.view);
    }
    byId("metric").value = state.metric;
    byId("scope").value = state.of;
    if (byId("search").value.trim() !== state.search) byId("search").value = state.search;
    byId("found").replaceChildren(...findingsText(shown));
    byId("caption").textContent = captionOf(shown);
    byId("zoom").hidden = !tree.nests || !row || row === zoom;
    byId("unzoom").hidden = !zoom;
    byId("fold").hidden = !tree.nests;
    byId("unfold").hidden = !tree.nests || Boolean(tree.isEndless);
}
