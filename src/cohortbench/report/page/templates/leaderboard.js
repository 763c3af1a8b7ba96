"use strict";
// The data holds `facets` (names of the text columns), `metrics`, `words` (each distinct text once) and
// `rows`. A row is [positions in `words` of its facets and then its note, scores, won, as published].
const data = JSON.parse(document.getElementById("cells").textContent);
const PAGE = 25;
const board = document.getElementById("board");
const part = (name) => board.querySelector(name);

const cells = data.rows.map(([words, scores, won, published]) => {
  const texts = words.map((word) => data.words[word]);
  return { texts, scores, won, published, note: texts.at(-1), haystack: texts.join(" ").toLowerCase() };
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

let ordered = cells;
let matching = cells;
let first = 0;

function add(parent, tag, textContent = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent, className }));
}

function sortBy(column) {
  const now = column.header.getAttribute("aria-sort");
  const ascending = now ? now === "descending" : column.lowerFirst;
  for (const other of columns) other.header.removeAttribute("aria-sort");
  column.header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  // Figures from a flawed protocol never outrank leak-free ones, and blanks come last either way.
  ordered = [...cells].sort((a, b) => {
    const [x, y] = [column.key(a), column.key(b)];
    return a.published - b.published || (x === null) - (y === null) || (ascending ? x - y : y - x);
  });
  filter();
}

function filter() {
  const terms = part("input").value.toLowerCase().split(/\s+/);
  const chosen = choices.filter((facet) => facet.menu.selectedIndex > 0);
  matching = ordered.filter(
    (cell) =>
      chosen.every((facet) => facet.text(cell) === facet.values[facet.menu.selectedIndex - 1]) &&
      terms.every((term) => cell.haystack.includes(term)),
  );
  show(0);
}

function drawRow(body, cell) {
  const row = add(body, "tr", "", cell.won ? "won" : cell.published ? "published" : "");
  for (const column of labels) add(row, "td", column.text(cell), "text");
  if (cell.won) add(row.lastChild, "span", "winner", "tag");
  if (status.text(cell) !== "ok") {
    add(row, "td", `${status.text(cell)}: ${cell.note}`, status.text(cell)).colSpan = metrics.length;
    return;
  }
  if (cell.note) add(row.lastChild, "span", "warning", "tag caution").title = cell.note;
  for (const column of metrics) add(row, "td", column.text(cell), "number");
}

function show(start) {
  first = start;
  const last = Math.min(first + PAGE, matching.length);
  part("tbody").replaceChildren();
  for (const cell of matching.slice(first, last)) drawRow(part("tbody"), cell);
  const [from, to, all] = [first + 1, last, matching.length].map((count) => count.toLocaleString("en"));
  part("output").textContent = matching.length ? `${from} to ${to} of ${all}` : "No cell matches.";
  part(".previous").disabled = first === 0;
  part(".next").disabled = last === matching.length;
}

for (const facet of choices) {
  facet.menu = add(add(part(".filters"), "label", facet.name), "select");
  facet.menu.name = facet.name.toLowerCase();
  for (const value of ["all", ...facet.values]) add(facet.menu, "option", value);
}
for (const column of columns) {
  column.header = add(part("thead tr"), "th", "", column.kind);
  add(column.header, "button", column.name).addEventListener("click", () => sortBy(column));
}
part(".filters").addEventListener("input", filter);
part(".previous").addEventListener("click", () => show(first - PAGE));
part(".next").addEventListener("click", () => show(first + PAGE));
filter();
board.hidden = false;
document.getElementById("top-rows").classList.add("on-paper");
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((fold) => (fold.open = true)));
