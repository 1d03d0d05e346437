/* Uses the files that test_page.py wrote in the current folder, as a reader would. */
const assert = require("node:assert/strict");
const fs = require("node:fs");
const {after, afterEach, before, test} = require("node:test");
const {pathToFileURL} = require("node:url");
const {launch} = require("../browser.js");

let browser;
let page;
let complaints = [];

before(async () => {
    browser = await launch();
    page = await browser.newPage({viewport: {width: 1220, height: 900}});
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on("request", (request) => request.url().startsWith("file:") || complaints.push(request.url()));
});
after(() => browser.close());
afterEach(() => {
    const found = complaints;
    complaints = [];
    assert.deepEqual(found, []);
});

const open = (name) => page.goto(pathToFileURL(name).href);
const names = () => page.locator("#rows > * > :first-child").allTextContents();
const cells = () => page.locator("[aria-selected=true] > *").allTextContents();
const frame = (name) => page.locator("#flame g", {hasText: name}).first();
const width = async (name) => Number(await frame(name).locator("rect").getAttribute("width"));
const shown = (heading) =>
    page.waitForFunction((text) => document.querySelector("#chosen").firstChild?.data === text, heading);
const outlines = (selector) => page.$$eval(`${selector} :is(path, text:not(.heading))`, (nodes) =>
    nodes.map((node) => [node.textContent, ...["class", "d", "x", "y"].map((name) => node.getAttribute(name))]));

async function press(...keys) {
    for (const key of keys) await page.keyboard.press(key);
}

test("says what ran, where and when, and every note", async () => {
    await open("tree.html");
    assert.match(await page.innerText("header"), /solver[^]*2026-03-04T05:06:07Z[^]*node7[^]*Test CPU/);
    assert.deepEqual(await page.locator("#notes li").allTextContents(), ["Warning: 3 zones were dropped", "a remark"]);
});

test("a click on a frame zooms and chooses its row", async () => {
    await open("tree.html");
    const whole = await width("main");
    assert.ok(Math.abs((await width("solve")) / whole - 70 / 110) < 1e-6);
    await frame("solve").click();
    await shown("main › solve");
    assert.deepEqual((await cells()).slice(0, 4), ["solve", "1", "60.0 ms", "40.0 ms"]);
    assert.match(await page.innerText("#chosen"), /solver\.c:42/);
    assert.ok(Math.abs((await width("fft")) / whole - 30 / 70) < 1e-6);
    assert.equal(await frame("load").count(), 0);
    await page.click("#unzoom");
    assert.equal(await frame("load").count(), 1);
});

test("search marks frames, filters rows and adds up what it found", async () => {
    await open("tree.html");
    await page.fill("#search", "FFT");
    assert.equal(await page.innerText("#count"), "2 found, 36.4% of all");
    assert.equal(await page.locator("#flame .found").count(), 2);
    await page.fill("#search", "solve");
    assert.deepEqual(await names(), ["main", "solve"]);
    await page.fill("#search", "");
    assert.equal((await names()).length, 5);
});

test("columns sort siblings both ways, and then not at all", async () => {
    await open("tree.html");
    for (const second of ["solve", "load", "load"]) {
        await page.click("#head button:text-is('total')");
        assert.equal((await names())[1], second);
    }
    assert.equal(await page.locator("[aria-sort]").count(), 0);
});

test("the keyboard alone does everything", async () => {
    await open("tree.html");
    await press("/", "l", "o", "Enter");
    await shown("main › load");
    await press("/", "Backspace", "Tab", "Tab", "ArrowLeft");
    assert.deepEqual(await names(), ["main", "load", "solve", "fft"]);
    await press("ArrowDown", "Enter");
    assert.equal(await width("solve"), await width("main"));
    await press("Escape", "ArrowRight");
    await shown("main › solve › fft");
    assert.ok((await width("solve")) < (await width("main")));
    await press("Shift+Tab", "Enter");
    assert.deepEqual(await names(), ["main"]);
});

test("a row's drawings are those of the SVG files", async () => {
    await open("tree.html");
    await page.press("#grid", "End");
    await shown("main › solve › fft");
    const inPage = [await outlines("#drawings-shown > :first-child"), await outlines("#drawings-shown > :last-child")];
    for (const [index, plot] of ["histogram", "threads"].entries()) {
        await open(`fft-${plot}.svg`);
        assert.deepEqual(inPage[index], await outlines("svg"));
    }
});

test("the last of thousands of rows has its own drawing, and few rows are elements", async () => {
    await open("many.html");
    await page.press("#grid", "End");
    await shown("name 2999");
    const headers = await page.locator("#head button").allTextContents();
    const median = (await cells())[headers.indexOf("median")];
    assert.match(await page.textContent("#drawings-shown"), new RegExp(`p50 ${median}`));
    assert.ok((await names()).length < 40);
    await page.fill("#search", "name 1234");
    assert.deepEqual(await names(), ["name 1234"]);
    assert.match(await page.textContent("#flame .found"), /3,000 small rows/);
});

test("a crowd of thin frames opens when it is clicked", async () => {
    await open("skewed.html");
    assert.equal(await frame("s7").count(), 0);
    await page.locator("#flame .plain").click();
    assert.equal(await frame("s7").count(), 1);
    await page.keyboard.press("Escape");
    assert.equal(await frame("large").count(), 1);
});

test("each kind of profile gets its pictures", async () => {
    const wanted = {
        sweep: ["Scaling", "Stacked bars of the phases", "Key to the flame graph"],
        slope: ["Stacked bars of the phases", "Points and fitted lines"],
        openmp: ["Threads by state", "Key to the flame graph"],
        changes0: ["Changes with their intervals", "Key to the flame graph"],
    };
    for (const [name, labels] of Object.entries(wanted)) {
        await open(`${name}.html`);
        assert.deepEqual(await page.$$eval("svg[viewBox][role=img]", (all) => all.map((svg) => svg.ariaLabel)), labels);
    }
    assert.equal(await frame("solve · +50.0%").locator(".worse3").count(), 1);
});

test("the theme follows the system and the button", async () => {
    const paper = () => page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
    await page.emulateMedia({colorScheme: "dark"});
    await open("tree.html");
    assert.equal(await paper(), "rgb(20, 24, 29)");
    await page.click("#theme");
    assert.equal(await paper(), "rgb(255, 255, 255)");
    await page.emulateMedia({colorScheme: "light"});
});

test("names stay text, and the policy would stop a script that got in", async () => {
    await open("hostile.html");
    const hostile = JSON.parse(fs.readFileSync("hostile-names.json"));
    assert.equal(await page.innerText("h1"), hostile[0]);
    for (const name of hostile.slice(0, 2)) {
        await page.fill("#search", name.slice(0, 30));
        assert.ok((await names()).includes(name));
    }
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.evaluate(() => window.hacked), undefined);
    fs.writeFileSync("edited.htm", fs.readFileSync("tree.html", "utf8").replace("<main>", hostile[0]));
    await open("edited.htm");
    assert.equal(await page.evaluate(() => window.hacked), undefined);
    assert.match(complaints.pop(), /Content Security Policy/);
});

function misplacedTexts() {
    const faults = [];
    for (const svg of document.querySelectorAll("svg")) {
        const edge = svg.getBoundingClientRect();
        const texts = [...svg.querySelectorAll("text")].map((node) => [node.textContent, node.getBoundingClientRect()]);
        const overlap = (one, other, start, end) => Math.min(one[end], other[end]) - Math.max(one[start], other[start]);
        texts.forEach(([text, box], index) => {
            if (overlap(box, edge, "left", "right") < box.width - 1) faults.push(`clipped at the side: ${text}`);
            if (overlap(box, edge, "top", "bottom") < box.height - 1) faults.push(`clipped: ${text}`);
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

test("no text is clipped or overlaps", async () => {
    const faults = [];
    for (const name of fs.readdirSync(".").filter((file) => /\.(html|svg)$/.test(file))) {
        await open(name);
        faults.push(...(await page.evaluate(misplacedTexts)).map((fault) => `${name}: ${fault}`));
    }
    assert.deepEqual(faults, []);
});

for (const name of ["tree.speedscope.json", "tree.folded"]) {
    test(`speedscope shows the totals and self times of ${name}`, async () => {
        const viewer = await browser.newPage();
        await viewer.goto(pathToFileURL(require.resolve("speedscope/dist/release/index.html")).href);
        await viewer.setInputFiles("input[type=file]", name);
        await viewer.getByText("Sandwich").click();
        const figures = name.endsWith("json") ? /^70\.00ms .*40\.00ms .*solve$/ : /^70,000,000 .*40,000,000 .*solve$/;
        assert.match((await viewer.locator("tr", {hasText: "solve"}).innerText()).replace(/\s+/g, " ").trim(), figures);
        await viewer.close();
    });
}
