/* The table for the clipboard, for a CSV file and for paper. */
/* global byId, element, contents, blockOf, nameOf, counted, plainText, plainUnit, cellOf, lineage, START */
/* global present, listRows, captionOf, textOf, callTable, isRooted */
/* exported copyTable, saveTable, printedTables */

/* Folding hides nothing from these, except in the bottom-up tree, which is many times the size of the profile. */
const allRows = (shown) => (shown.tree.isEndless ? shown.rows : listRows(shown, () => true));

/* As render/sheet.c has it. */
function looksLikeFormula(text) {
    const start = text.replace(/^[ \t\r\n]+/, "");
    return /^[\t\r]/.test(text) || (/^[=+\-@]/.test(start) && !/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(start));
}

/* The columns of the command's CSV: labels, name, metric, unit, and then the table's own. */
function delimitedText(shown, delimiter) {
    const {tree, scope} = shown;
    const columns = tree.columns.filter((column) => column.index !== undefined);
    const headers = ["name", "metric", "unit", ...columns.map(({key}) => key.replace(/^@/, ""))];
    const labels = [...tree.labelKeys, ...(scope.key ? [scope.key] : [])];
    const words = (text) => {
        const safe = looksLikeFormula(text) ? `'${text}` : text;
        return safe.includes(delimiter) || /["\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
    };
    const line = (node) => [
        ...labels.map((key) => words(key === scope.key ? scope.value : (node.labels.values.get(key) ?? ""))),
        words(
            lineage(node)
                .map((step) => nameOf(step.name).text.replace(/[;\\]/g, "\\$&"))
                .join(";"),
        ),
        words(node.shape[0]),
        words(plainUnit(node.shape[1])),
        ...columns
            .map((column) => cellOf(node, column))
            .map((cell) => (cell.style?.kind === "text" ? words(cell.value) : plainText(cell))),
    ];
    const head = [...labels.map((key) => (headers.includes(key) ? `label.${key}` : key)), ...headers].map(words);
    return [
        head,
        ...allRows(shown)
            .filter((node) => node.row)
            .map(line),
    ]
        .map((cells) => `${cells.join(delimiter)}\n`)
        .join("");
}

async function copyTable(shown) {
    const text = delimitedText(shown, "\t");
    const say = (words) => (byId("found").textContent = words);
    try {
        await navigator.clipboard.writeText(text);
        say(`Copied ${counted(text.split("\n").length - 2, "row")}`);
    } catch {
        say("The browser refused the clipboard; use Save CSV");
    }
}

function saveTable(shown) {
    const href = URL.createObjectURL(new Blob([delimitedText(shown, ",")], {type: "text/csv"}));
    const name = `${shown.state.metric}-${shown.state.view}`.replace(/[^\w-]+/g, "_");
    element("a", {href, download: `${name}.csv`}).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function printedTable(shown) {
    const {tree, state, zoom} = shown;
    const rows = allRows(shown);
    const cells = (tag, texts) =>
        texts.map((text, index) => element(tag, {class: tree.columns[index].isWords && "words"}, text));
    const line = (node) => {
        const level = node.depth - (zoom?.depth ?? 1);
        const name = `${level > 16 ? `[${node.depth}] ` : ""}${nameOf(node.name).text}`;
        return element(
            "tr",
            {},
            element("td", {style: {"padding-left": `${Math.min(level, 16) * 7}px`}}, name),
            cells(
                "td",
                tree.columns.map((column) => textOf(node, column)),
            ),
        );
    };
    /* With fixed widths a browser need not measure every cell first. The name keeps a quarter of the line, and
     * the text shrinks with the columns. */
    const letters = tree.columns.map(({header, letters: most}) => Math.min(Math.max(header.length, most), 30) + 2);
    const perLetter = Math.min(0.75, 75 / letters.reduce((sum, count) => sum + count, 1));
    const widths = letters.map((count) => element("col", {style: {width: `${count * perLetter}%`}}));
    const caption = [
        captionOf(shown),
        state.search && `rows that a search for “${state.search}” leaves`,
        tree.isEndless && "as far as it is unfolded",
        counted(rows.length, "row"),
    ];
    return element(
        "table",
        {style: {"font-size": `${12 * perLetter}px`}},
        element("caption", {}, caption.filter(Boolean).join(" · ")),
        element("colgroup", {}, element("col", {}), widths),
        element(
            "thead",
            {},
            element(
                "tr",
                {},
                element("th", {}, "name"),
                cells(
                    "th",
                    tree.columns.map(({header}) => header),
                ),
            ),
        ),
        element("tbody", {}, rows.map(line)),
    );
}

function printedCalls(shown) {
    const pathOf = (node) =>
        lineage(node)
            .map((step) => nameOf(step.name).text)
            .join(" › ");
    const nameOfRow = (node) => (node.labels.text ? `${pathOf(node)} (${node.labels.text})` : pathOf(node));
    const calls = shown.tree.nodes && callTable(shown.tree, allRows(shown), nameOfRow);
    calls?.prepend(element("caption", {}, `Slowest calls · ${shown.state.metric}`));
    return calls ?? [];
}

/* The other metrics follow, unless they are columns of a sheet or the reader has narrowed the table down. */
function printedTables(shown) {
    const {view, of, metric, search, zoom} = shown.state;
    const isNarrowed = search || zoom || isRooted(view) || contents.isComparison;
    const others = isNarrowed
        ? []
        : blockOf(shown.scope.own).sheets.filter((sheet) => sheet.title !== metric && !sheet.isRepeated);
    const sheets = [shown, ...others.map((sheet) => present({...START, view, of, metric: sheet.title}))];
    return sheets.flatMap((sheet) => [printedTable(sheet), printedCalls(sheet)].flat());
}
