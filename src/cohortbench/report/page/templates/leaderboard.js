// The data holds `facets` (names of the text columns), `metrics`, `words` (each distinct text once) and
// `rows`. A row is [positions in `words` of its facets and then its note, scores, won, rerun].
const data = JSON.parse(document.getElementById("cells").textContent);
const PAGE = matchMedia("(max-width: 40rem)").matches ? 10 : 25;
const board = document.getElementById("board");
const part = (name) => board.querySelector(name);

const cells = data.rows.map(([words, scores, won, rerun]) => {
  const texts = words.map((word) => data.words[word]);
  return { texts, scores, won, rerun, note: texts.at(-1), haystack: texts.join(" ").toLowerCase() };
});
const collator = new Intl.Collator("en", { numeric: true });
const facets = data.facets.map((name, at) => {
  const values = [...new Set(cells.map((cell) => cell.texts[at]))];
  const places = new Map([...values].sort(collator.compare).map((value, place) => [value, place]));
  const text = (cell) => cell.texts[at];
  return { name, values, text, key: (cell) => places.get(text(cell)), lowerFirst: true, kind: "text" };
});
const metrics = data.metrics.map(({ name, digits, lowerFirst }, at) => {
  const key = (cell) => cell.scores[at];
  return { name, key, lowerFirst, text: (cell) => key(cell)?.toFixed(digits) ?? "", kind: "number" };
});
const choices = facets.filter((facet) => facet.values.length > 1);
// A cell without a score gives its status where the scores would be.
const status = facets.find((facet) => facet.name === "Status");
const idle = (facet) => facet === status || (facet.name === "Dataset" && facet.values.length === 1);
const labels = facets.filter((facet) => !idle(facet));
const columns = [...labels, ...metrics];

const search = part("input");

// All that the reader can set. The controls and the rows are both drawn from it, so they cannot disagree.
const UNFILTERED = { words: "", chosen: {}, first: 0 };
let setting = { ...UNFILTERED, sortedBy: null, ascending: false };

function add(parent, tag, textContent = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent, className }));
}

function change(changes) {
  setting = { ...setting, first: 0, ...changes };
  draw();
  remember();
}

function sortBy({ name, lowerFirst }) {
  change({ sortedBy: name, ascending: setting.sortedBy === name ? !setting.ascending : lowerFirst });
}

function matchingCells(chosen, sorted) {
  const terms = setting.words.toLowerCase().split(/\s+/);
  const matching = cells.filter(
    (cell) =>
      chosen.every((facet) => facet.text(cell) === setting.chosen[facet.name]) &&
      terms.every((term) => cell.haystack.includes(term)),
  );
  if (!sorted) return matching;
  // Figures from a flawed protocol never outrank leak-free ones, and blanks come last either way.
  return matching.sort((a, b) => {
    const [x, y] = [sorted.key(a), sorted.key(b)];
    return a.rerun - b.rerun || (x === null) - (y === null) || (setting.ascending ? x - y : y - x);
  });
}

// Messages put settings between backticks.
function addMessage(parent, text) {
  text.split(/`([^`]+)`/).forEach((piece, at) => add(parent, at % 2 ? "code" : "span", piece));
}

// A line may break before a method's options.
function addName(parent, text) {
  parent.append(...text.split(/(?=\()/).flatMap((piece) => [piece, document.createElement("wbr")]));
}

function drawRow(body, cell) {
  const row = add(body, "tr", "", cell.won ? "won" : cell.rerun ? "rerun" : "");
  for (const column of labels) addName(add(row, "td", "", "text"), column.text(cell));
  if (cell.won) add(row.lastChild, "span", "winner", "tag");
  if (status.text(cell) !== "ok") {
    add(row, "td", `${status.text(cell)}: `, status.text(cell)).colSpan = metrics.length;
    addMessage(row.lastChild, cell.note);
    return;
  }
  if (cell.note) addWarning(row, cell.note);
  for (const column of metrics) add(row, "td", column.text(cell), "number");
}

function addWarning(row, text) {
  const button = add(row.lastChild, "button", "warning", "tag caution");
  const below = Object.assign(add(row.parentNode, "tr", "", "warning"), { hidden: true });
  addMessage(Object.assign(add(below, "td"), { colSpan: columns.length }), text);
  button.ariaExpanded = false;
  button.addEventListener("click", () => {
    below.hidden = !below.hidden;
    button.ariaExpanded = !below.hidden;
  });
}

function drawControls(chosen, sorted) {
  if (search.value !== setting.words) search.value = setting.words;
  for (const facet of choices) facet.menu.selectedIndex = facet.values.indexOf(setting.chosen[facet.name]) + 1;
  const order = setting.ascending ? "ascending" : "descending";
  for (const column of columns) column.header.ariaSort = column === sorted ? order : null;
  const filters = chosen.map((facet) => `${facet.name}: ${setting.chosen[facet.name]}.`);
  if (setting.words) filters.push(`Search: ${setting.words}.`);
  part(".clear").disabled = !filters.length;
  part(".setting").textContent = [...filters, sorted ? `Sorted by ${sorted.name}, ${order}.` : ""].join(" ").trim();
}

// The width that each column needs on paper, as layout.py gives it for the other tables.
function measureColumns(shown) {
  const letters = columns.map((column) => {
    const words = [column.name, ...shown.map(column.text)].flatMap((text) => text.split(/ |(?=\()/));
    return Math.min(Math.max(...words.map((word) => word.length)), 16) + 2;
  });
  columns.forEach((column, at) => column.header.style.setProperty("--letters", letters[at]));
  board.style.setProperty("--all-letters", letters.reduce((sum, each) => sum + each));
}

function draw() {
  // The history may hold the setting of an earlier report at this address, with other cells.
  const chosen = choices.filter((facet) => facet.values.includes(setting.chosen[facet.name]));
  const sorted = columns.find((column) => column.name === setting.sortedBy);
  const matching = matchingCells(chosen, sorted);
  if (setting.first >= matching.length) setting.first = 0;
  const last = Math.min(setting.first + PAGE, matching.length);
  drawControls(chosen, sorted);
  part("tbody").replaceChildren();
  const shown = matching.slice(setting.first, last);
  for (const cell of shown) drawRow(part("tbody"), cell);
  measureColumns(shown);
  const [from, to, all] = [setting.first + 1, last, matching.length].map((count) => count.toLocaleString("en"));
  part("output").textContent = matching.length ? `${from} to ${to} of ${all}` : "No cell matches.";
  part(".previous").disabled = setting.first === 0;
  part(".next").disabled = last === matching.length;
  fitShown(board);
}

for (const facet of choices) {
  const label = add(part(".filters"), "label", facet.name);
  part(".clear").before(label);
  facet.menu = Object.assign(add(label, "select"), { name: facet.name.toLowerCase(), autocomplete: "off" });
  for (const value of ["all", ...facet.values]) add(facet.menu, "option", value);
  facet.menu.addEventListener("input", () => {
    change({ chosen: { ...setting.chosen, [facet.name]: facet.values[facet.menu.selectedIndex - 1] } });
  });
}
for (const column of columns) {
  column.header = add(part("thead tr"), "th", "", column.kind);
  add(column.header, "button", column.name).addEventListener("click", () => sortBy(column));
}
search.addEventListener("input", () => change({ words: search.value }));
part(".clear").addEventListener("click", () => change(UNFILTERED));
part(".previous").addEventListener("click", () => change({ first: Math.max(setting.first - PAGE, 0) }));
part(".next").addEventListener("click", () => change({ first: setting.first + PAGE }));
views.set("board", {
  read: () => setting,
  write(remembered) {
    setting = remembered;
    draw();
  },
});
board.hidden = false;
document.getElementById("top-rows").hidden = true;
draw();
