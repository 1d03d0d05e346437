/* Links the flame graph, the table, the search and the chosen row's drawings. */
/* global byId, element, rowDrawings, Flame, Table */

const data = JSON.parse(byId("data").textContent);
const forest = {children: [], start: 0, total: 0};
const branches = [];
for (const [name, parentIndex, start, total, style, figure, position] of data.branches) {
    const parent = branches[parentIndex] ?? forest;
    const branch = {name, parent, start, total, style, figure, position, children: []};
    branch.root = parent.root ?? branch;
    parent.children.push(branch);
    branches.push(branch);
    if (parent !== forest) continue;
    forest.total += total;
    branch.labels = name === "all" ? "" : name;
}
/* Labels that all rows share need no row of their own. */
const trunk = forest.children.length === 1 ? forest.children[0] : forest;

const flame = byId("flame") && new Flame(trunk, data, chooseBranch);
const table = new Table(showRow, (branch) => flame?.zoom(branch));

/* The heading and the drawings change together, and only if no other row has been chosen meanwhile. */
async function showRow(item) {
    const {branch, row, number} = item;
    if (flame) flame.chosen = branch;
    flame?.draw();
    const drawings = row ? await rowDrawings(number, data) : [];
    if (table.chosen !== item) return;
    const names = [];
    for (let step = branch; step !== branch.root; step = step.parent) names.unshift(step.name);
    const path = (names.length > 4 ? ["…", ...names.slice(-4)] : names).join(" › ");
    const details = [branch.root.labels, row?.[1], branch.position].filter(Boolean);
    byId("chosen").replaceChildren(path, ...details.map((detail) => element("small", {}, detail)));
    byId("drawings-shown").replaceChildren(...drawings);
}

function chooseBranch(branch) {
    const hasRow = (sheet) => sheet.rows.some((row) => branches[row[0]] === branch);
    const sheet = table.byBranch.get(branch)?.row ? null : data.sheets.find(hasRow);
    if (sheet) showSheet(sheet);
    if (table.byBranch.has(branch)) table.choose(table.byBranch.get(branch));
}

function search() {
    const wanted = byId("search").value.toLowerCase();
    const matches = (branch) => branch !== trunk && branch.name.toLowerCase().includes(wanted);
    const found = wanted ? new Set(branches.filter((branch) => matches(branch) || matches(branch.root))) : null;
    const count = table.filter(found);
    if (flame) flame.found = found;
    flame?.draw();
    const share = flame && found ? `, ${flame.percent(flame.foundTotal())} of all` : "";
    byId("count").textContent = found ? `${count.toLocaleString("en")} found${share}` : "";
}

/* Of the rows in sight, the one with most time of its own. */
function chooseFirst() {
    const own = ({branch}) => branch.children.reduce((rest, child) => rest - child.total, branch.total);
    const inSight = table.visible.slice(0, 12).filter((item) => item.row);
    const first = inSight.reduce((best, item) => (own(item) > own(best) ? item : best), inSight[0] ?? table.visible[0]);
    if (first) table.choose(first);
}

function showSheet(sheet) {
    for (const other of data.sheets) other.button.setAttribute("aria-pressed", other === sheet);
    table.show(sheet, trunk, branches);
    byId("fold").textContent = "Fold all";
    byId("fold").hidden = !table.root.children.some((item) => item.children.length > 0);
    if (table.found) search();
    chooseFirst();
}

function setTheme(isDark) {
    document.documentElement.classList.toggle("dark", isDark);
    byId("theme").setAttribute("aria-pressed", isDark);
}

function pressKey(event) {
    if (event.key === "Escape") {
        flame?.zoom(trunk);
    } else if (event.key === "/" && event.target !== byId("search")) {
        event.preventDefault();
        byId("search").select();
    } else if (event.target === byId("search") && (event.key === "Enter" || event.key === "ArrowDown")) {
        event.preventDefault();
        const first = table.visible.find((item) => !table.found || table.found.has(item.branch));
        if (first) table.choose(first);
        byId("grid").focus();
    }
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
setTheme(prefersDark.matches);
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
byId("theme").addEventListener("click", () => setTheme(!document.documentElement.classList.contains("dark")));
document.addEventListener("keydown", pressKey);
byId("search").addEventListener("input", () => data.sheets.length > 0 && search());
byId("fold").addEventListener("click", ({target}) => {
    const folds = target.textContent === "Fold all";
    table.foldAll(folds);
    target.textContent = folds ? "Unfold all" : "Fold all";
});

let rowCount = 0;
for (const sheet of data.sheets) {
    sheet.first = rowCount;
    rowCount += sheet.rows.length;
    sheet.button = element("button", {type: "button"}, sheet.title);
    sheet.button.addEventListener("click", () => showSheet(sheet));
    if (data.sheets.length > 1) byId("sheets").append(sheet.button);
}
if (rowCount > 0) {
    showSheet(data.sheets[0]);
} else {
    byId("count").textContent = "There are no rows.";
    byId("fold").hidden = true;
}
