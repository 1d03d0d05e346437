/*
 * For a report, prints the seconds from opening it until a key has chosen its last row, and then those of a sort, a
 * search, the bottom-up view and the flat one. For any other file, those from opening speedscope until it has drawn it.
 */
const {pathToFileURL} = require("node:url");
const {Reader} = require("../../tests/export/heavy/reader.js");

const SPEEDSCOPE = `${__dirname}/../../tests/export/node_modules/speedscope/dist/release/index.html`;

async function seconds(page, action) {
    const start = performance.now();
    await action();
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
    return (performance.now() - start) / 1000;
}

function stepsOf(reader, file) {
    const {page} = reader;
    const openSpeedscope = async () => {
        await page.goto(pathToFileURL(SPEEDSCOPE).href);
        await (await page.waitForSelector("input[type=file]")).uploadFile(file);
        await page.waitForFunction(() => document.title !== "speedscope");
    };
    if (!file.endsWith(".html")) return [openSpeedscope];
    return [
        () => reader.open(file).then(() => reader.press("End")),
        () => reader.click("#head button", "self"),
        () => reader.fill("#search", "77"),
        () => reader.fill("#search", "").then(() => reader.press("2")),
        () => reader.press("3"),
    ];
}

async function main() {
    const reader = new Reader();
    await reader.start("chromium");
    try {
        for (const step of stepsOf(reader, process.argv[2])) console.log(await seconds(reader.page, step));
    } finally {
        await reader.browser.close();
    }
}

main();
