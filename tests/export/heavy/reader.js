/* Uses a report in the current folder, as a reader would. */
/* global latest, addressOf, shown */
const {pathToFileURL} = require("node:url");
const {launch} = require("../browser.js");

class Reader {
    complaints = [];

    async start(name) {
        this.browser = await launch(name);
        this.page = await this.browser.newPage();
        this.page.setDefaultTimeout(120_000);
        this.page.on("pageerror", (error) => this.complaints.push(error.message));
        this.page.on("console", (message) => message.type() === "error" && this.complaints.push(message.text()));
        this.page.on(
            "request",
            (request) => /^(file|blob|data):/.test(request.url()) || this.complaints.push(request.url()),
        );
        await this.resize(1400);
    }

    resize(width) {
        return this.page.setViewport({width, height: 800});
    }

    /* Waits until the page has done all that it was asked to. */
    settle() {
        return this.page.evaluate(async () => {
            for (let seen; typeof latest === "object" && seen !== latest;) await (seen = latest);
        });
    }

    /* The query makes each a new document, also where only the part after # differs. */
    async open(name, address = "") {
        this.opened = name;
        await this.page.goto(`${pathToFileURL(name).href}?${(this.count = (this.count ?? 0) + 1)}${address}`);
        await this.settle();
    }

    /* Loads the page only if another is open, since that costs far more than following a link within it. */
    async visit(name, address = "#") {
        if (name !== this.opened) return this.open(name, address);
        await this.page.evaluate((hash) => {
            history.replaceState(null, "", hash);
            dispatchEvent(new Event("popstate"));
        }, address);
        await this.settle();
    }

    address() {
        return this.page.evaluate(() => addressOf(shown));
    }

    async press(...keys) {
        for (const key of keys) await this.page.keyboard.press(key);
        await this.settle();
    }

    /* Clicks the first that has the text. */
    async click(selector, text = "", count = 1) {
        const [x, y] = await this.page.$$eval(
            selector,
            (nodes, wanted) => {
                const node = nodes.find((one) => one.textContent.startsWith(wanted));
                node.scrollIntoView({block: "nearest"});
                const {left, top, width, height} = node.getBoundingClientRect();
                return [left + width / 2, top + height / 2];
            },
            text,
        );
        await this.page.mouse.click(x, y, {count});
        await this.settle();
    }

    async fill(selector, value) {
        await this.page.$eval(
            selector,
            (control, text) => {
                control.value = text;
                control.dispatchEvent(new Event(control.matches("select") ? "change" : "input"));
            },
            value,
        );
        await this.settle();
    }

    texts(selector) {
        return this.page.$$eval(selector, (nodes) => nodes.map((node) => node.textContent));
    }

    async text(selector) {
        return (await this.texts(selector)).join("|");
    }

    names() {
        return this.texts("#rows > * > :first-child");
    }

    /* What Save CSV would put in its file. */
    csv() {
        return this.page.evaluate(
            () =>
                new Promise((resolve) => {
                    URL.createObjectURL = (blob) => void resolve(blob.text());
                    HTMLAnchorElement.prototype.click = () => {};
                    document.getElementById("save").click();
                }),
        );
    }

    /* The cells of each table that paper would get. */
    printed() {
        return this.page.evaluate(() => {
            dispatchEvent(new Event("beforeprint"));
            const tables = [...document.querySelectorAll("#printed table")].map((table) =>
                [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent)),
            );
            dispatchEvent(new Event("afterprint"));
            return tables;
        });
    }
}

module.exports = {Reader};
