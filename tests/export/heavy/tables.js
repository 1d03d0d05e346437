/* Prints, for each file and address in requests.json, the table as CSV, the details' lists, and at first the print. */
const fs = require("node:fs");
const {Reader} = require("./reader.js");

async function main() {
    const [reader, answers] = [new Reader(), []];
    await reader.start("chromium");
    try {
        for (const [file, address] of JSON.parse(fs.readFileSync("requests.json"))) {
            await reader.visit(file, address);
            const lists = await reader.page.$$eval("#details section", (sections) =>
                Object.fromEntries(
                    sections.map((section) => [
                        section.firstChild.textContent,
                        [...section.querySelectorAll("li")].map((line) =>
                            [...line.children].map((cell) => cell.textContent),
                        ),
                    ]),
                ),
            );
            answers.push({csv: await reader.csv(), printed: address === "#" && (await reader.printed())[0], lists});
        }
    } finally {
        await reader.browser.close();
    }
    console.log(JSON.stringify({answers, complaints: reader.complaints}));
}

main();
