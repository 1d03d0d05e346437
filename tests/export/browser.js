/* The system's Chromium or Firefox, for pages that are files. Neither has any reason to use the network. */
const fs = require("node:fs");
const path = require("node:path");
const puppeteer = require("puppeteer-core");

function onPath(...names) {
    const folders = process.env.PATH.split(path.delimiter);
    return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(fs.existsSync) ?? names[0];
}

const QUIET_FIREFOX = {
    "app.normandy.enabled": false,
    "app.update.enabled": false,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": false,
    "datareporting.healthreport.uploadEnabled": false,
    "datareporting.policy.dataSubmissionEnabled": false,
    "dom.ipc.processPrelaunch.enabled": false,
    "dom.push.connection.enabled": false,
    "extensions.getAddons.cache.enabled": false,
    "extensions.systemAddon.update.enabled": false,
    "extensions.update.enabled": false,
    "media.gmp-manager.updateEnabled": false,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "network.dns.disabled": true,
    "network.prefetch-next": false,
    "network.trr.mode": 5,
    "toolkit.telemetry.enabled": false,
    "toolkit.telemetry.unified": false,
};

function launch(browser = "chromium") {
    if (browser === "firefox") {
        const executablePath = process.env.FIREFOX ?? onPath("firefox-esr", "firefox");
        return puppeteer.launch({browser, executablePath, timeout: 120_000, extraPrefsFirefox: QUIET_FIREFOX});
    }
    const args = [
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        /* These make every page that is opened cost more. */
        "--disable-features=BackForwardCache,SpareRendererForSitePerProcess,RenderDocument",
        /* These make the start cost more. */
        "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,InitialWebUI",
        "--num-raster-threads=1",
        ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
    ];
    return puppeteer.launch({executablePath: process.env.CHROMIUM ?? onPath("chromium"), timeout: 120_000, args});
}

module.exports = {launch};
