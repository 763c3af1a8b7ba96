
// The page: reading the fields, and showing the result. Users' text is only ever set as text.
const element = (id) => document.getElementById(id);
const model = JSON.parse(element("model").textContent);
const inputs = model.fields.map((field, at) => element(`value-${at}`));
const outside = (x, bounds) => bounds !== null && (x < (bounds[0] ?? -Infinity) || x > (bounds[1] ?? Infinity));
const unknown = (why) => ({ x: NaN, warning: `${why}, so it counts as unknown.` });
const refused = (warning) => ({ x: NaN, warning, fatal: true });

function readLevel(field, { selectedIndex }) {
  const x = selectedIndex > 0 ? selectedIndex - 1 : NaN;
  if (Number.isNaN(x)) return { x };
  if (outside(Number(field.levels[x]), field.range)) return unknown("This is outside the allowed range");
  return field.known && !field.known.includes(x) ? unknown("The model was fitted to no such patient") : { x };
}

function readNumber(field, { value }) {
  const text = value.trim().replace("−", "-");
  if (!text) return { x: NaN };
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    return refused(`Write ${text.replace(",", "")} or ${text.replace(",", ".")}: a comma could mean either.`);
  }
  const typed = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text.replace(",", ".")) : NaN;
  if (!Number.isFinite(typed)) return refused("This is not a number.");
  const [, x] = field.readAs.find(([old]) => old === typed) ?? [typed, typed];
  if (x === null) return unknown("This is a code for a missing value");
  if (outside(x, field.range)) return unknown("This is outside the allowed range");
  const where = `the development range of ${field.usual?.join(" to ")}. Check the value and its unit.`;
  if (outside(x, field.possible) || field.nines.includes(x)) return refused(`Far outside ${where}`);
  return outside(x, field.usual) ? { x, warning: `Outside ${where}` } : { x };
}

function percent(risk) {
  return risk < 0.001 ? "<0.1%" : risk > 0.999 ? ">99.9%" : `${(100 * risk).toFixed(1)}%`;
}

function whyNoRisk(read, blanks) {
  const wrong = read.findIndex((each) => each.fatal);
  if (wrong >= 0) return `Cannot calculate: check ${model.fields[wrong].label}.`;
  if (blanks === read.length) return "Enter what is known of the patient.";
  return blanks && !model.filling ? "This model needs every value." : "";
}

function remarks(read, blanks, risk) {
  const warnings = count(read, (each) => "warning" in each);
  return [
    `${risk > model.threshold ? "Above" : "Not above"} the cut-off of ${percent(model.threshold)}.`,
    blanks ? `${blanks} of ${read.length} values unknown.` : "",
    warnings ? `${warnings} ${warnings > 1 ? "warnings" : "warning"}.` : "",
  ].join(" ");
}

function made(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function showReasons(id, sign, patient, perThousand) {
  const main = [...perThousand.keys()]
    .filter((at) => sign * perThousand[at] > 0)
    .sort((one, other) => sign * (perThousand[other] - perThousand[one]))
    .slice(0, model.mostReasons);
  const items = main.map((at) => {
    const { label, levels } = model.fields[at];
    const item = document.createElement("li");
    item.append(
      made("span", `${label} = ${levels[patient[at]] ?? patient[at]}`, "what"),
      made("span", `${sign > 0 ? "+" : "-"}${((sign * perThousand[at]) / 10).toFixed(1)} per 100`, "size"),
    );
    return item;
  });
  element(id).querySelector("ul").replaceChildren(...items);
  element(id).hidden = !items.length;
}

// A number that is still being typed is often far too small, so its field is marked only once it is left.
function update(typing) {
  const read = model.fields.map((field, at) => (field.levels.length ? readLevel : readNumber)(field, inputs[at]));
  read.forEach(({ warning = "", fatal = false }, at) => {
    const waiting = fatal && inputs[at] === typing;
    element(`warning-${at}`).textContent = waiting ? "" : warning;
    inputs[at].setAttribute("aria-invalid", fatal && !waiting);
  });
  const patient = read.map((each) => each.x);
  const blanks = count(patient, Number.isNaN);
  const why = whyNoRisk(read, blanks);
  const risk = why ? null : riskOf(model, patient);
  element("risk").textContent = why ? "–" : percent(risk);
  element("risk").dataset.risk = risk ?? "";
  element("remarks").textContent = why || remarks(read, blanks, risk);
  element("bar").style.width = `${100 * risk}%`;
  const perThousand = why ? [] : contributions(model, patient, risk);
  showReasons("raised", 1, patient, perThousand);
  showReasons("lowered", -1, patient, perThousand);
  element("reasons").hidden = Boolean(why);
  element("no-reason").hidden = perThousand.some(Boolean);
}

function clear() {
  for (const input of inputs) input.value = "";
  update();
}

for (const [at, input] of inputs.entries()) {
  input.addEventListener("input", () => update(input));
  input.addEventListener("change", () => update());
  input.addEventListener("keydown", ({ key }) => {
    if (key === "Enter" && input.tagName === "INPUT") (inputs[at + 1] ?? element("reasons")).focus();
  });
}
element("clear").addEventListener("click", () => {
  clear();
  inputs[0].focus();
});
// Going back to the page must not bring the last patient with it.
addEventListener("pagehide", clear);
if (model.average) {
  element("average").textContent = percent(model.average);
  element("average-mark").style.left = `${100 * model.average}%`;
}
update();
