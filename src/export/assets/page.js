/* Holds what is shown, and draws all parts of the page from it after each action. */
/* global byId, present, VIEWS, actions, stateAt, keepAddress, setUpControls, drawControls, flame, table */
/* global timeline, drawDetails, copyTable, saveTable, printedTables */
/* exported act */

const PRINTED_WIDTH = 700;

let shown = null;
let latest = Promise.resolve(); // actions take turns, since some wait for a block to be unpacked

function drawPictures() {
    byId("picture").hidden = !shown.picture && shown.state.view !== "timeline";
    flame.draw(shown);
    timeline.draw(shown);
    table.draw(shown);
}

function fail(error) {
    byId("empty").textContent = `This browser cannot show the report: ${error.message}`;
    reportError(error);
}

function enqueue(work) {
    return (latest = latest.then(work).catch(fail));
}

async function show(state, before, remarks = []) {
    const isFirst = !shown;
    shown = present(state);
    if (isFirst) setUp();
    keepAddress(shown, before);
    drawControls(shown, remarks);
    drawPictures();
    await drawDetails(shown);
}

function act(action, ...values) {
    return enqueue(async () => show(await action(shown, ...values), shown));
}

const showAddress = () => enqueue(() => stateAt(location.hash).then(({state, remarks}) => show(state, null, remarks)));

function keyAction({key, shiftKey, target}) {
    const matchKeys = {
        Enter: () => act(actions.nextMatch, shiftKey ? -1 : 1),
        ArrowDown: () => byId("grid").focus(),
        Escape: () => act(actions.search, "").then(() => byId("grid").focus()),
    };
    if (target === byId("search")) return matchKeys[key];
    if (target.matches("select") || (key === "Enter" && target.matches("button, summary"))) return undefined;
    if (target.matches("#details, #flame, #timeline") && /^(Arrow|Page|Home|End)/.test(key)) return undefined;
    const step = (by) => () => act(actions.step, by);
    const view = /^[1-9]$/.test(key) && Object.keys(VIEWS)[key - 1];
    const timeKeys = {
        w: () => timeline.scale(0.5),
        s: () => timeline.scale(2),
        a: () => timeline.shift(-0.2),
        d: () => timeline.shift(0.2),
    };
    return {
        ArrowDown: step(1),
        ArrowUp: step(-1),
        PageDown: step(table.rowsInSight),
        PageUp: step(-table.rowsInSight),
        Home: step(-Infinity),
        End: step(Infinity),
        ArrowLeft: () => act(actions.left),
        ArrowRight: () => act(actions.right),
        Enter: () => act((now) => actions.zoom(now, now.row)),
        Escape: () => act((now) => (now.zoom || !now.state.search ? actions.unzoom(now) : actions.search(now, ""))),
        n: () => act(actions.nextMatch, 1),
        N: () => act(actions.nextMatch, -1),
        "/": () => byId("search").select(),
        ...(view && {[key]: () => act(actions.setView, view)}),
        ...(shown?.state.view === "timeline" && timeKeys),
    }[key];
}

function pressKey(event) {
    const action = !event.altKey && !event.ctrlKey && !event.metaKey && !event.isComposing && keyAction(event);
    if (!action) return;
    event.preventDefault();
    action();
    if (event.target === byId("search")) return;
    if (event.key === "/") byId("search").focus();
    else byId("grid").focus({preventScroll: true});
    (event.key === "/" ? byId("search") : byId("grid")).scrollIntoView({block: "nearest"});
}

function setTheme(isDark) {
    document.documentElement.classList.toggle("dark", isDark);
    byId("theme").setAttribute("aria-pressed", isDark);
    if (shown) timeline.paint();
}

function setUpPrinting() {
    let wasDark = false;
    addEventListener("beforeprint", () => {
        wasDark ||= document.documentElement.classList.contains("dark");
        setTheme(false);
        byId("printed").replaceChildren(...printedTables(shown));
        if (flame.picture) flame.layOut(PRINTED_WIDTH);
        flame.paint(true);
    });
    addEventListener("afterprint", () => {
        setTheme(wasDark);
        wasDark = false;
        byId("printed").replaceChildren();
        drawPictures();
    });
}

function setUp() {
    setUpControls(shown);
    for (const part of [flame, table, timeline]) part.setUp();
    setUpPrinting();
    byId("copy").addEventListener("click", () => copyTable(shown));
    byId("save").addEventListener("click", () => saveTable(shown));
    addEventListener("resize", () => byId("printed").hasChildNodes() || drawPictures());
    addEventListener("popstate", showAddress);
    byId("grid").focus({preventScroll: true});
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
setTheme(prefersDark.matches);
prefersDark.addEventListener("change", () => byId("printed").hasChildNodes() || setTheme(prefersDark.matches));
byId("theme").addEventListener("click", () => setTheme(!document.documentElement.classList.contains("dark")));
addEventListener("keydown", pressKey);
showAddress();
