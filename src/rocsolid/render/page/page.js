// The threshold control. Every number comes from the exact counts that the page carries.
"use strict";
(() => {
  const byId = (id) => document.getElementById(id);
  const { models, prevalence: stated } = JSON.parse(byId("counts").textContent);
  const slider = byId("threshold");
  const chosen = models.map((model) => model.start);
  let current = 0;
  let cheapest = null;

  // The matrix at one threshold, each class rescaled if another prevalence is given.
  function counts(model, at, prevalence) {
    const positives = model.tp.at(-1);
    const negatives = model.fp.at(-1);
    const rows = positives + negatives;
    const up = prevalence ? (rows * prevalence) / positives : 1;
    const down = prevalence ? (rows * (1 - prevalence)) / negatives : 1;
    const [tp, fp] = [model.tp[at], model.fp[at]];
    return { tp: tp * up, fp: fp * down, fn: (positives - tp) * up, tn: (negatives - fp) * down };
  }

  function metrics({ tp, fp, fn, tn }) {
    const rows = tp + fp + fn + tn;
    return {
      precision: tp / (tp + fp),
      recall: tp / (tp + fn),
      specificity: tn / (tn + fp),
      fpr: fp / (tn + fp),
      npv: tn / (tn + fn),
      f1: (2 * tp) / (2 * tp + fp + fn),
      accuracy: (tp + tn) / rows,
      mcc: (tp * tn - fp * fn) / Math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
      flagged: (tp + fp) / rows,
    };
  }

  // Three places, and more where three would show a false 0 or 1.
  function decimal(value) {
    if (Number.isNaN(value)) return "n/a";
    const places = [3, 4, 5, 6].find((n) => ![0, 1].includes(Math.abs(value.toFixed(n))));
    return value.toFixed(places ?? 3);
  }

  function amount(value) {
    const digits = Number.isInteger(value) || value >= 100 ? { maximumFractionDigits: 1 } : { maximumSignificantDigits: 4 };
    return value.toLocaleString("en", digits);
  }

  // A mark of our own takes the place of the one that was drawn at the report's threshold.
  function addMark(figure, shape) {
    const svg = figure.querySelector("svg");
    svg.querySelectorAll(".chosen").forEach((drawn) => drawn.remove());
    const mark = svg.appendChild(document.createElementNS(svg.namespaceURI, shape));
    mark.setAttribute("class", "mark");
    const [x0, x1, left, right, y0, y1, bottom, top] = figure.dataset.axes.split(" ").map(Number);
    const along = (value, from, to) => Math.min(Math.max((value - from) / (to - from), 0), 1);
    const x = (value) => left + (right - left) * along(value, x0, x1);
    const y = (value) => bottom + (top - bottom) * along(value, y0, y1);
    const set = (attributes) => Object.entries(attributes).forEach(([key, value]) => mark.setAttribute(key, value));
    return { mark, x, y, top, bottom, set };
  }

  const figures = (kind) => [...document.querySelectorAll(`figure[data-kind="${kind}"]`)];
  const movers = models.map((model, number) => {
    const dots = [["roc", "fpr", "recall"], ["pr", "recall", "precision"]].map(([kind, across, up]) => {
      const dot = addMark(figures(kind)[0], "circle");
      dot.set({ r: 4.5, fill: `var(--c${number % 6})` });
      return (values) => {
        dot.mark.style.display = Number.isNaN(values[up]) ? "none" : "";
        if (!Number.isNaN(values[up])) dot.set({ cx: dot.x(values[across]), cy: dot.y(values[up]) });
      };
    });
    const lines = ["distributions", "thresholds"].map((kind) => {
      const line = addMark(figures(kind)[number], "line");
      line.set({ y1: line.top, y2: line.bottom });
      return (_, score) => line.set({ x1: line.x(score), x2: line.x(score) });
    });
    return [...dots, ...lines];
  });

  function moveMarks(number) {
    const [model, at] = [models[number], chosen[number]];
    const score = Number(String(model.scores[at]).replace("inf", "Infinity"));
    movers[number].forEach((move) => move(metrics(counts(model, at, stated)), score));
  }

  // The slider runs from low scores on the left to high ones on the right.
  const position = (model, at) => (model.lower ? at : model.tp.length - 1 - at);
  const pretty = (rule) => rule.replace(">=", "≥").replace("<=", "≤");

  function show() {
    const [model, at] = [models[current], chosen[current]];
    slider.max = model.tp.length - 1;
    slider.value = position(model, at);
    byId("rule").value = pretty(model.rules[at]);
    slider.setAttribute("aria-valuetext", byId("rule").value);
    const matrix = counts(model, at, stated);
    const values = metrics(matrix);
    Object.entries(matrix).forEach(([cell, weight]) => (byId(cell).textContent = amount(weight)));
    document.querySelectorAll("[data-metric]").forEach((cell) => (cell.textContent = decimal(values[cell.dataset.metric])));
    figures("distributions").forEach((figure, number) => (figure.hidden = number !== current));
    moveMarks(current);
    advise();
  }

  function advise() {
    const model = models[current];
    const [alarm, miss, percent] = ["cost-fp", "cost-fn", "prevalence"].map((id) => byId(id).valueAsNumber);
    const valid = alarm >= 0 && miss >= 0 && alarm + miss > 0 && percent > 0 && percent < 100;
    byId("use-best").disabled = !valid;
    if (!valid) {
      byId("advice").textContent = "Give costs of 0 or more, not both 0, and a prevalence between 0 and 100.";
      return;
    }
    // The field shows the report's prevalence rounded; until it is edited, the exact one is meant.
    const prevalence = byId("prevalence").value === byId("prevalence").defaultValue ? stated : percent / 100;
    const outcomes = model.tp.map((_, at) => counts(model, at, prevalence));
    const costs = outcomes.map(({ tp, fp, fn, tn }) => (alarm * fp + miss * fn) / (tp + fp + fn + tn));
    const least = Math.min(...costs) + 1e-13 * Math.max(...costs);
    // Of equal costs, the fewest false positives win, and then the most true positives.
    cheapest = costs.findIndex((cost) => cost <= least);
    while (model.fp[cheapest + 1] === model.fp[cheapest]) cheapest += 1;
    const describe = (at) => {
      const { precision, recall } = metrics(outcomes[at]);
      return `precision ${decimal(precision)}, recall ${decimal(recall)}, cost ${amount(1000 * costs[at])} per 1,000 rows`;
    };
    const best = cheapest ? `The cheapest threshold is ${pretty(model.rules[cheapest])}` : "Flagging nothing is cheapest";
    byId("advice").textContent = `${best}: expect ${describe(cheapest)}. At the threshold set above, expect ${describe(chosen[current])}.`;
  }

  function choose(at) {
    chosen[current] = at;
    show();
  }

  models.forEach((model, number) => byId("model").add(new Option(model.name, number)));
  const observed = models[0].tp.at(-1) / (models[0].tp.at(-1) + models[0].fp.at(-1));
  byId("prevalence").defaultValue = Number((100 * (stated ?? observed)).toPrecision(4));
  byId("model-label").hidden = models.length < 2;
  ["control", "outcome", "costs"].forEach((id) => (byId(id).hidden = false));
  slider.addEventListener("input", () => choose(position(models[current], Number(slider.value))));
  byId("reset").addEventListener("click", () => choose(models[current].start));
  byId("use-best").addEventListener("click", () => choose(cheapest));
  byId("costs").addEventListener("input", advise);
  byId("model").addEventListener("change", (event) => {
    current = Number(event.target.value);
    show();
  });
  models.forEach((_, number) => moveMarks(number));
  show();
})();
