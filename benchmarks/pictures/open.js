/* Prints the seconds from opening a report until a key has chosen its last row, then those of a sort and a search. */
const {pathToFileURL} = require("node:url");
const {launch} = require("../../tests/export/browser.js");

async function seconds(page, action) {
    const start = performance.now();
    await action();
    await page.evaluate(() => new Promise(requestAnimationFrame));
    return (performance.now() - start) / 1000;
}

async function main() {
    const browser = await launch();
    const page = await browser.newPage();
    const open = await seconds(page, async () => {
        await page.goto(pathToFileURL(process.argv[2]).href);
        await page.press("#grid", "End");
        const name = await page.getAttribute("[aria-selected=true] > :first-child", "title");
        await page.waitForSelector(`#chosen:has-text("${name}")`);
    });
    const sort = await seconds(page, () => page.click("#head button:text-is('p99')"));
    const search = await seconds(page, () => page.fill("#search", "77"));
    console.log(open, sort, search);
    await browser.close();
}

main();
