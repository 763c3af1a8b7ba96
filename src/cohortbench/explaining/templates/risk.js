// A patient's risk from a formula of methods/formula.py. A patient is an array of numbers, with NaN for a blank.
"use strict";

const total = (numbers) => numbers.reduce((sum, each) => sum + each, 0);
const clip = (x, low, high) => Math.min(Math.max(x, low), high);
const expit = (logOdds) => 1 / (1 + Math.exp(-logOdds));
const count = (items, test) => items.reduce((found, each) => found + test(each), 0);

function curve(x, knots, values) {
  const next = knots.findIndex((knot) => knot > x);
  if (next <= 0) return values[next < 0 ? values.length - 1 : 0];
  const share = (x - knots[next - 1]) / (knots[next] - knots[next - 1]);
  return values[next - 1] + share * (values[next] - values[next - 1]);
}

const SHAPES = {
  line: (x, knots, values) => x * values[0],
  levels: (x, knots, values) => values[x] ?? NaN,
  curve,
  cubes: (x, knots, values) =>
    total(knots.map((knot, at) => values[at] * (Math.max(x - knot, 0) / (knots[knots.length - 1] - knots[0])) ** 3)),
};

const INTERACTIONS = {
  product: ({ factors }, patient) => sumOf(factors[0], patient) * sumOf(factors[1], patient),
  // XGBoost compares and adds in single precision.
  boosting({ inputs, boosters }, patient) {
    const single = Math.fround;
    const values = inputs.map((each) => single(sumOf(each, patient)));
    const grown = (margin, node) => {
      while (Array.isArray(node)) node = node[values[node[0]] < single(node[1]) ? 2 : 3];
      return single(margin + single(node));
    };
    return total(boosters.map(([start, trees]) => trees.reduce(grown, single(start))));
  },
};

function sumOf({ intercept, terms, interactions }, patient) {
  let sum = intercept;
  for (const { source, shape, knots, values } of terms) {
    sum += SHAPES[shape](typeof source === "number" ? patient[source] : sumOf(source, patient), knots, values);
  }
  for (const each of interactions) sum += each.weight * INTERACTIONS[each.kind](each, patient);
  return sum;
}

// Each is given the sums, or the result of the step before it.
const STEPS = {
  logistic: (step, [logOdds]) => expit(logOdds),
  bounds: ({ low, high }, [risk]) => clip(risk, low, high),
  recalibration: ({ slope, intercept }, [risk]) => expit(intercept + slope * Math.log(risk / (1 - risk))),
  lookup: ({ scores, risks }, [score]) => curve(score, scores, risks),
  incidence({ baseline, largest }, sums) {
    const relative = sums.map((each) => Math.exp(clip(each, -largest, largest)));
    let [risk, free] = [0, 1];
    for (const period of baseline) {
      const hazards = period.map((base, cause) => base * relative[cause]);
      const ending = -free * Math.expm1(-total(hazards));
      risk += (ending * hazards[0]) / total(hazards);
      free -= ending;
    }
    return risk;
  },
};

// The lower triangle whose product with its transpose is the matrix.
function cholesky(matrix) {
  const lower = matrix.map(() => []);
  matrix.forEach((line, row) => {
    for (let column = 0; column <= row; column++) {
      let rest = line[column];
      for (let at = 0; at < column; at++) rest -= lower[row][at] * lower[column][at];
      lower[row][column] = row === column ? Math.sqrt(rest) : rest / lower[column][column];
    }
  });
  return lower;
}

// For each draw, a normal score for each column. Those of linked blanks depend on the known values.
function conditioned({ linked, alone }, patient) {
  const scores = linked.map(({ column, distinct, scores }) => {
    const x = patient[column];
    return Number.isNaN(x) ? 0 : scores[count(distinct, (each) => each < x) + count(distinct, (each) => each <= x)];
  });
  const blanks = linked.flatMap(({ column }, at) => (Number.isNaN(patient[column]) ? [at] : []));
  if (blanks.length === linked.length) return alone;
  const lower = cholesky(blanks.map((row) => blanks.map((column) => linked[row].precision[column])));
  const pull = [];
  blanks.forEach((blank, row) => {
    const known = total(linked[blank].precision.map((each, at) => each * scores[at]));
    pull.push((known - total(pull.map((each, at) => lower[row][at] * each))) / lower[row][row]);
  });
  return alone.map((unlinked, draw) => {
    const drawn = [...unlinked];
    for (let row = blanks.length - 1; row >= 0; row--) {
      let rest = linked[blanks[row]].noise[draw] - pull[row];
      for (let at = row + 1; at < blanks.length; at++) rest -= lower[at][row] * drawn[linked[blanks[at]].column];
      drawn[linked[blanks[row]].column] = rest / lower[row][row];
    }
    return drawn;
  });
}

// The patient with blanks filled, once for each draw, as in methods/imputation/draws.py.
function versions(filling, patient) {
  if (!patient.some(Number.isNaN)) return [patient];
  return conditioned(filling, patient).map((drawn) =>
    patient.map((x, at) => (Number.isNaN(x) ? filling.candidates[at][count(filling.cuts, (cut) => cut <= drawn[at])] : x)),
  );
}

function riskOf({ formula, filling }, patient) {
  let results = versions(filling, patient).map((version) => formula.sums.map((each) => sumOf(each, version)));
  for (const step of formula.steps) {
    results =
      step.kind === "mean"
        ? [[total(results.flat()) / results.length]]
        : results.map((each) => [STEPS[step.kind](step, each)]);
  }
  return results[0][0];
}

// Per thousand, how far each value puts the risk above that with its column's mix, as in models/reasons.py.
function contributions(model, patient, risk) {
  return model.mixes.map(({ values, shares }, at) => {
    if (Number.isNaN(patient[at])) return 0;
    const gap = (value) =>
      value === null || value === patient[at] ? 0 : risk - riskOf(model, patient.map((x, other) => (other === at ? value : x)));
    return Math.floor(1000 * total(values.map((value, place) => shares[place] * gap(value))) + 0.5);
  });
}
