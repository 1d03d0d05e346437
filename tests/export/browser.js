/* The system's Chromium, for pages that are files. */
const fs = require("node:fs");
const path = require("node:path");
const {chromium} = require("playwright-core");

function launch() {
    const candidates = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, "chromium"));
    return chromium.launch({
        executablePath: process.env.CHROMIUM ?? candidates.find(fs.existsSync) ?? "chromium",
        args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
            "--disable-component-update", "--disable-sync"],
    });
}

module.exports = {launch};
