"use strict";
document.documentElement.classList.add("scripted");

// What the reader has set is kept with each entry of the history, so that Back and Forward bring it back.
const views = new Map();

function remember() {
  const state = Object.fromEntries([...views].map(([name, view]) => [name, view.read()]));
  if (JSON.stringify(state) !== JSON.stringify(history.state)) history.replaceState(state, "");
}

function recall() {
  if (history.state) for (const [name, view] of views) view.write(history.state[name]);
  else unfold(location.hash);
  remember();
}

addEventListener("popstate", recall);
addEventListener("DOMContentLoaded", recall);

// Folds
const folds = [...document.querySelectorAll("details")];
const everyFold = document.getElementById("every-fold");
const openFolds = () => folds.flatMap((fold, at) => (fold.open ? [at] : []));
const openOnly = (places) => folds.forEach((fold, at) => (fold.open = places.includes(at)));
const openAll = () => openOnly([...folds.keys()]);
const allOpen = () => folds.every((fold) => fold.open);
let openOnScreen;

function unfold(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target?.matches("details")) target.open = true;
}

views.set("folds", { read: () => openOnScreen ?? openFolds(), write: openOnly });
for (const fold of folds) {
  fold.addEventListener("toggle", () => {
    everyFold.textContent = allOpen() ? "Fold all" : "Open all";
    remember();
  });
}
everyFold.addEventListener("click", () => (allOpen() ? openOnly([]) : openAll()));
// A link to where the page already is makes no new entry in the history.
for (const link of document.querySelectorAll('a[href^="#"]')) {
  link.addEventListener("click", () => link.hash === location.hash && unfold(link.hash));
}
addEventListener("beforeprint", () => {
  openOnScreen ??= openFolds();
  openAll();
});
addEventListener("afterprint", () => {
  openOnly(openOnScreen ?? openFolds());
  openOnScreen = undefined;
});

// A table that scrolled sideways would show 2915 as 291. One that is too wide is set tighter, and if that is
// not enough, each row becomes a block in which every value stands under its heading.
function fit(frame) {
  const overflows = () => frame.scrollWidth > frame.clientWidth;
  frame.classList.remove("tight", "stacked");
  if (!overflows()) return;
  frame.classList.add("tight");
  if (!overflows()) return;
  frame.classList.replace("tight", "stacked");
  const headings = [...frame.querySelectorAll("th")].map((heading) => heading.textContent);
  for (const cell of frame.querySelectorAll("td")) if (cell.colSpan === 1) cell.dataset.heading = headings[cell.cellIndex];
}

const frames = [...document.querySelectorAll(".frame")];
const fitShown = (within) => frames.filter((frame) => within.contains(frame) && !frame.closest("details:not([open])")).forEach(fit);
let fittedWidth;

function fitAll() {
  if (fittedWidth !== innerWidth) fitShown(document);
  fittedWidth = innerWidth;
}

for (const fold of folds) fold.addEventListener("toggle", () => fitShown(fold));
addEventListener("resize", fitAll);
addEventListener("DOMContentLoaded", fitAll);
