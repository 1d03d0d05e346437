/* Uses the files that test_page.py wrote in the current folder. The argument names the browser. */
/* global axe */
const assert = require("node:assert/strict");
const {execFileSync} = require("node:child_process");
const fs = require("node:fs");
const {after, afterEach, before, test} = require("node:test");
const {pathToFileURL} = require("node:url");
const {Reader} = require("./reader.js");
const {walk} = require("./walk.js");

const reader = new Reader();
const isChromium = process.argv[2] === "chromium";
/* For what no browser changes, and for what only Chromium's driver can do. */
const testOnce = isChromium ? test : () => {};

before(() => reader.start(process.argv[2]));
after(() => reader.browser.close());
afterEach(() => assert.deepEqual(reader.complaints.splice(0), []));

const chosen = () => reader.text("#details .path, #details h2");
const cells = () => reader.texts("[aria-selected=true] > *");
const frames = () => reader.texts("#flame g g");
const width = (name) =>
    reader.page.$$eval(
        "#flame g g",
        (groups, wanted) =>
            Number(groups.find((group) => group.textContent.startsWith(wanted)).firstChild.getAttribute("width")),
        name,
    );

/* LEGS=50 makes a longer search for faults. */
for (const [seed, file] of ["sampled", "traced", ...(isChromium ? ["zones", "sweep", "changes100"] : [])].entries()) {
    const legs = Number(process.env.LEGS ?? (seed === 0 && isChromium ? 2 : 1));
    test(`all parts of ${file} agree`, () => walk(reader, `${file}.html`, seed + (isChromium ? 0 : 10), legs, 30));
}

test("keys work from the start, a click chooses a frame's row, two zoom, and Back undoes that", async () => {
    await reader.open("tree.html");
    await reader.press("Home");
    assert.equal(await chosen(), "main");
    assert.match(await reader.text("header"), /solver[^]*2026-03-04T05:06:07Z[^]*node7[^]*Test CPU/);
    assert.deepEqual(await reader.texts("#notes li"), ["Warning: 3 zones were dropped", "a remark"]);
    const whole = await width("main");
    assert.ok(Math.abs((await width("solve")) / whole - 70 / 110) < 1e-6);
    await reader.click("#flame g g", "load");
    assert.equal(await chosen(), "main › |load");
    await reader.click("#flame g g", "solve", 2);
    assert.deepEqual((await cells()).slice(0, 4), ["solve", "1", "60.0 ms", "40.0 ms"]);
    assert.match(await reader.text("#details"), /solver\.c:42.*stands for 70\.0 ms, because.*other threads/);
    assert.deepEqual(await frames(), ["main", "solve", "fft · 30.0 ms"]);
    assert.deepEqual(await reader.names(), ["solve", "fft"]);
    await reader.page.evaluate(
        () =>
            new Promise((resolve) => {
                addEventListener("popstate", () => resolve());
                history.back();
            }),
    );
    await reader.settle();
    assert.equal((await reader.names()).length, 5);
});

test("the keyboard alone does everything", async () => {
    await reader.visit("tree.html");
    assert.equal(await chosen(), "main › |solve");
    await reader.press("ArrowUp", "ArrowLeft", "ArrowLeft");
    assert.deepEqual(await reader.names(), ["main", "load", "solve", "fft"]);
    await reader.press("/", "F", "f");
    assert.equal(await reader.text("#found"), "2 found, 36.4% of all");
    assert.equal(await chosen(), "main › solve › |fft");
    await reader.press("Enter");
    assert.equal(await chosen(), "main › load › |fft");
    await reader.press("Escape");
    await reader.press("3");
    assert.deepEqual((await cells()).slice(0, 3), ["fft", "22", "40.0 ms"]);
    await reader.press("Enter");
    assert.deepEqual(await reader.names(), ["fft", "solve", "main", "load"]);
    await reader.press("1");
    assert.equal(await chosen(), "main › load › |fft");
});

testOnce("a search keeps the children of a zoom and the row of an unmatched frame", async () => {
    await reader.visit("tree.html", "#search=main");
    await reader.fill("#search", "load");
    assert.deepEqual(await reader.names(), ["main", "load"]);
    await reader.click("#flame g g", "solve");
    assert.deepEqual(await reader.names(), ["main", "load", "solve"]);
    await reader.press("Enter");
    assert.deepEqual(await reader.names(), ["solve", "fft"]);
    await reader.press("Escape", "End");
    await reader.click("#fold");
    assert.deepEqual([await reader.names(), await chosen()], [["main"], "main"]);
});

testOnce("a search finds names in other sheets, and deep in the graph", async () => {
    await reader.open("sweep.html", "#search=-j");
    assert.equal(await reader.text("#found"), "None found here4 in time of commands");
    await reader.click("#found button");
    assert.equal(await reader.text("#found"), "4 found");
    assert.equal(await reader.text("#view-keys"), "13 views");
    await reader.open("deep.html", "#search=bottom");
    assert.equal((await reader.texts("#flame .found")).length, 1);
    await reader.press("2");
    assert.deepEqual(await reader.names(), ["bottom"]);
});

testOnce("a sweep's parameters sort as numbers, both ways and then not at all", async () => {
    await reader.open("wide.html", "#metric=time+of+commands");
    for (const first of [
        ["1", "2", "4", "8", "16"],
        ["128", "64", "32", "16", "8"],
        ["1", "2", "4", "8", "16"],
    ]) {
        await reader.click("#head button", "threads");
        assert.deepEqual((await reader.texts("#rows > * > :nth-child(2)")).slice(0, 5), first);
    }
    assert.equal(await reader.text("[aria-sort]"), "");
});

testOnce("it opens on the hottest of thousands of rows, of which few are elements", async () => {
    await reader.open("many.html");
    assert.equal(await chosen(), "name 2345");
    await reader.press("End");
    const median = (await cells())[(await reader.texts("#head button")).indexOf("median")];
    assert.match(await reader.text("#details"), new RegExp(`^name 2999.*p50 ${median}`));
    assert.ok((await reader.names()).length < 60);
    await reader.open("changes0.html");
    assert.equal(await chosen(), "main › |solve");
    assert.deepEqual(await reader.texts("#flame g:has(> .worse3)"), ["solve · +50.0%"]);
    await reader.open("unclear.html");
    assert.deepEqual([(await cells()).slice(0, 2), await reader.text("#view-keys")], [["BenchmarkA", "time"], ""]);
});

testOnce("a search goes by names and their totals, and stays within a zoom", async () => {
    await reader.visit("compiler.html");
    assert.ok(!(await reader.texts("#head button")).includes("threads"));
    await reader.fill("#search", " Malloc ");
    const order = [];
    for (; order.length < 7; await reader.press("n")) order.push((await cells()).slice(0, 3).join(" "));
    assert.deepEqual(order, [
        "malloc 1 13.0 ms",
        "malloc 1 10.0 ms",
        "xmalloc 1 28.0 ms",
        "_int_malloc 1 12.0 ms",
        "_int_malloc 1 8.00 ms",
        "free (malloc.c) 1 30.0 ms",
        "free (malloc.c) 1 22.0 ms",
    ]);
    await reader.press("3");
    assert.equal(await reader.text("#found"), "4 found, 90.0% of all");
    await reader.press("4");
    assert.equal(await reader.text("#caption"), "Callers of malloc · time");
    assert.deepEqual(await reader.names(), ["malloc", "xmalloc", "passes", "main", "parse"]);
    assert.deepEqual(await reader.texts("#rows .context, #flame.searching"), []);
    await reader.visit("compiler.html", "#within=passes");
    await reader.fill("#search", "_int");
    assert.equal(await reader.text("#found"), "1 found in the zoom, 24.0% of it");
    await reader.fill("#search", "lint");
    assert.equal(await reader.text("#found"), "1 found, 5.0% of all");
});

testOnce("a view or a thread that lacks the chosen name keeps it for the others", async () => {
    await reader.visit("compiler.html", "#name=passes");
    await reader.press("2");
    assert.match(await reader.text("#notice"), /^“passes” has no row here/);
    await reader.press("4");
    assert.equal(await reader.text("#notice, #caption"), "|Callers of passes · time");
    await reader.fill("#scope", "thread=worker");
    assert.match(await reader.text("#notice"), /^“passes” has no row here/);
    await reader.fill("#scope", "");
    assert.equal(await reader.text("#notice, #caption"), "|Callers of passes · time");
    await reader.press("2", "Home", "4");
    assert.equal(await reader.text("#notice, #caption"), "|Callers of free (malloc.c) · time");
});

testOnce("a link shows the same in a report that was made anew, or says what it cannot find", async () => {
    const seen = () => reader.text("#notice, #caption, #details .path, #details h2");
    const links = [];
    for (const [address, ...keys] of [
        ["#view=callers&name=_int_malloc", "ArrowDown"],
        ["#view=callees&name=passes", "End", "ArrowLeft", "Enter", "ArrowDown"],
        ["#view=bottom&name=_int_malloc", "ArrowRight", "ArrowDown", "Enter", "End"],
        ["#within=parse&name=malloc", "Enter", "ArrowDown"],
        ["#view=flat&name=xmalloc"],
        ["#view=callers&name=lint"],
        ["#within=lint"],
    ]) {
        await reader.visit("compiler.html", address);
        await reader.press(...keys);
        links.push([await reader.address(), await seen()]);
    }
    assert.equal(links[0][1], "|Callers of _int_malloc · time|_int_malloc ‹ |malloc");
    for (const [address, before] of links) {
        await reader.visit("anew.html", address);
        if (!address.includes("lint")) assert.equal(await seen(), before);
        else assert.match(await seen(), /^The link's (name|zoom) “lint” was not found/);
    }
    await reader.visit("anew.html", "#row=0&name=parse&name.mark=x");
    assert.match(await seen(), /“parse” was found only by its name.*main › \|parse$/);
    await reader.visit(
        "anew.html",
        "#view=constructor&row=length&zoom=-1&of=x&metric=%ff&sort=x&open=9_.&time=1_x&focus=1.1",
    );
    assert.match(await seen(), /view “constructor”.*metric.*“x”.*parse › \|free/);
});

testOnce("an empty table says why, also where callers cannot be told from recursion", async () => {
    await reader.open("empty.html");
    assert.equal(await reader.text("#empty"), "There are no rows.");
    await reader.open("adopted.html", "#view=callers&name=job");
    assert.deepEqual(await reader.names(), []);
    assert.match(await reader.text("#empty"), /--callers/);
});

test("the timeline shows a slow call, and a click on a call chooses its row", async () => {
    await reader.open("traced.html", "#name=nap");
    assert.deepEqual(await reader.texts("#details .calls th"), ["duration", "start", "thread"]);
    await reader.click("#details .calls button");
    assert.match(await reader.text("#merged"), /^All 2,005 calls are drawn one by one/);
    await reader.press("Home");
    const seen = await reader.page.$eval("canvas", (canvas) => {
        const {left, top, width: across, height} = canvas.getBoundingClientRect();
        for (let y = 25; y < height; y += 18) {
            canvas.dispatchEvent(new PointerEvent("pointermove", {clientX: left + across / 2, clientY: top + y}));
            if (document.getElementById("pointed").textContent.startsWith("nap")) return [left + across / 2, top + y];
        }
    });
    await reader.page.mouse.click(...seen);
    await reader.settle();
    assert.equal(await reader.text("#details h2"), "nap");
});

testOnce("all rows have a max, and slow calls are listed with those inside them, also on paper", async () => {
    await reader.visit("traced.html", "#name=rest");
    const [table, calls] = await reader.printed();
    assert.ok(table.slice(1).every((row) => row[0] === "life" || row[table[0].indexOf("max")]));
    assert.deepEqual(calls[0], ["name", "duration", "start", "thread"]);
    assert.ok(calls.some(([name]) => name.trim() === "└\u00a0nap"));
    assert.deepEqual(await reader.texts("#details .calls td:first-child"), ["rest", "└\u00a0nap"]);
    assert.ok(await reader.page.$eval("#grid", (grid) => grid.scrollWidth <= grid.clientWidth));
});

testOnce("the theme follows the system and the button, and paper gets all rows on white", async () => {
    const paper = () => reader.page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
    await reader.page.emulateMediaFeatures([{name: "prefers-color-scheme", value: "dark"}]);
    await reader.open("simulation.html", "#fold=all");
    assert.equal(await paper(), "rgb(20, 24, 29)");
    await reader.page.pdf({path: "page.pdf", printBackground: true});
    assert.equal(
        new Set(execFileSync("pdftotext", ["page.pdf", "-"], {encoding: "utf8"}).match(/^stage \d+$/gm)).size,
        80,
    );
    const pixels = execFileSync("pdftoppm", ["-gray", "-r", "9", "-l", "1", "page.pdf"]);
    assert.ok(pixels.filter((grey) => grey > 200).length > pixels.length * 0.8);
    assert.equal(await paper(), "rgb(20, 24, 29)");
    await reader.click("#theme");
    assert.equal(await paper(), "rgb(255, 255, 255)");
    await reader.page.emulateMediaFeatures([]);
});

test("names stay text in the page, the address and the clipboard", async () => {
    const hostile = JSON.parse(fs.readFileSync("hostile-names.json"));
    await reader.open("hostile.html");
    assert.equal(await reader.text("h1"), hostile[0]);
    for (const name of hostile.slice(0, 2)) {
        await reader.visit("hostile.html", `#${new URLSearchParams({search: name, name})}`);
        assert.equal(await reader.text("#details h2"), name);
    }
    assert.deepEqual(await reader.page.evaluate(() => [window.hacked ?? 0, document.images.length]), [0, 0]);
    await reader.fill("#search", "=1+");
    const copied = await reader.page.evaluate(
        () =>
            new Promise((resolve) => {
                navigator.clipboard.writeText = resolve;
                document.getElementById("copy").click();
            }),
    );
    assert.match(copied, /\t'=1\+1;=1\+1\ttime\ts\t4\t0\.002\t/);
});

testOnce("the policy would stop a script that got in", async () => {
    fs.writeFileSync(
        "edited.htm",
        fs.readFileSync("tree.html", "utf8").replace("<main>", "<script>window.hacked=1</script>"),
    );
    await reader.open("edited.htm");
    assert.equal(await reader.page.evaluate(() => window.hacked), undefined);
    assert.match(reader.complaints.pop(), /Content Security Policy/);
});

testOnce("axe-core finds no violation", async () => {
    const cases = [
        ["sampled", "#search=lex&view=bottom"],
        ["traced", "#view=timeline&name=nap", "dark"],
        ["changes0", ""],
        ["sweep", "#view=flat", "narrow"],
    ];
    for (const [name, address, manner] of cases) {
        await reader.resize(manner === "narrow" ? 400 : 1400);
        await reader.open(`${name}.html`, address);
        if (manner === "dark") await reader.click("#theme");
        await reader.page.evaluate(require("axe-core").source);
        const {violations} = await reader.page.evaluate(() => axe.run({resultTypes: ["violations"], preload: false}));
        assert.deepEqual(
            violations.map(({id, nodes}) => `${name}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
            [],
        );
    }
});

function misplacedTexts() {
    const faults = [];
    for (const svg of document.querySelectorAll("svg:not(#flame svg)")) {
        if (svg.getClientRects().length === 0) continue;
        const edge = svg.getBoundingClientRect();
        const texts = [...svg.querySelectorAll("text")].map((node) => [node.textContent, node.getBoundingClientRect()]);
        const overlap = (one, other, start, end) => Math.min(one[end], other[end]) - Math.max(one[start], other[start]);
        texts.forEach(([text, box], index) => {
            if (overlap(box, edge, "left", "right") < box.width - 1) faults.push(`clipped at the side: ${text}`);
            if (overlap(box, edge, "top", "bottom") < box.height - 1) faults.push(`clipped: ${text}`);
            if (box.height < 9) faults.push(`too small: ${text}`);
            if (/\b(nan|inf|NaN|undefined)\b|^[\d.,]+…/.test(text)) faults.push(`no figure: ${text}`);
            for (const [other, otherBox] of texts.slice(0, index)) {
                if (overlap(box, otherBox, "left", "right") > 0.5 && overlap(box, otherBox, "top", "bottom") > 2) {
                    faults.push(`${text} overlaps ${other}`);
                }
            }
        });
    }
    return faults;
}

/* One page of them all loads much faster than each by itself. */
testOnce("no text of a figure is clipped, tiny or overlaps", async () => {
    const files = fs.readdirSync(".").filter((file) => /\.(html|svg)$/.test(file));
    const figures = files.flatMap((file) => fs.readFileSync(file, "utf8").match(/<svg xmlns[^]*?<\/svg>/g) ?? []);
    assert.ok(figures.length > files.length);
    fs.writeFileSync("figures.htm", `<!DOCTYPE html><meta charset="utf-8">${figures.join("")}`);
    await reader.open("figures.htm");
    assert.deepEqual(await reader.page.evaluate(misplacedTexts), []);
});

testOnce("at 400 pixels, figures and names can be read", async () => {
    await reader.resize(400);
    for (const name of ["sweep", "hostile", "deep", "crowd", "extremes"]) {
        await reader.open(`${name}.html`);
        assert.deepEqual(await reader.page.evaluate(misplacedTexts), [], name);
        const [pageWidth, left] = await reader.page.$eval("#grid", (grid) => {
            grid.scrollLeft = 1000;
            return [
                document.documentElement.scrollWidth,
                grid.querySelector("[aria-selected=true] span:last-child").getBoundingClientRect().left,
            ];
        });
        assert.ok(
            await reader.page.$$eval("#notes", (boxes) => boxes.every((box) => box.scrollHeight <= box.clientHeight)),
        );
        assert.ok(pageWidth <= 400 && left > 0 && left < 130, `${name}: ${pageWidth}, ${left}`);
    }
    await reader.resize(1400);
});

for (const name of ["tree.speedscope.json", "tree.folded"]) {
    testOnce(`speedscope shows the totals and self times of ${name}`, async () => {
        const viewer = await reader.browser.newPage();
        await viewer.goto(pathToFileURL(require.resolve("speedscope/dist/release/index.html")).href);
        await (await viewer.waitForSelector("input[type=file]")).uploadFile(name);
        await viewer.locator("::-p-text(Sandwich)").click();
        const row = await viewer.waitForFunction(
            () => [...document.querySelectorAll("tr")].find((line) => /solve/.test(line.innerText))?.innerText,
        );
        const figures = name.endsWith("json") ? /^70\.00ms .*40\.00ms .*solve$/ : /^70,000,000 .*40,000,000 .*solve$/;
        assert.match((await row.jsonValue()).replace(/\s+/g, " ").trim(), figures);
        await viewer.close();
    });
}
