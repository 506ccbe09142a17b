// The fields for a goal, costs and a prevalence, and the thresholds that they lead to.
if (View) {
  const bound = (id, name) => boundField(id, (text) => State.set({ [name]: text }));
  const showCosts = { fp: bound("cost-fp", "fp"), fn: bound("cost-fn", "fn") };
  const showPrevalence = bound("prevalence", "prevalence");
  // A goal counts once it is entered, since most of one is not yet a goal.
  const showGoal = boundField("goal", () => {});
  const kept = (model) => Numbers.amount(model.curve.last);

  // Every model goes to its own best threshold, so that they can be compared at the goal.
  function enterGoal(text) {
    const { limits = [] } = Goal.read(text);
    const changes = { goal: text.trim() || null };
    for (const model of limits.length ? View.models : []) {
      const at = Goal.best(model, limits, View.prevalence().value);
      if (at !== null) Object.assign(changes, View.moving(model, at));
    }
    State.set(changes);
  }

  // Whether the threshold that is set meets the goal, and a sentence on that.
  function judged(model, limits) {
    const point = View.pointOf(model);
    const found = View.outcome(model, point);
    const missed = limits.filter((limit) => !limit.holds(found));
    const at = Goal.best(model, limits, View.prevalence().value);
    if (at === null && !missed.length) return [true, say("justMet")];
    if (at === null) return [false, say(model.curve.frontier ? "impossible" : "noneKept", { n: kept(model) })];
    const best = View.pointAt(model, at);
    if (missed.length) {
      const values = missed.map(({ metric }) => labelled(say(metric), View.shown(found, metric)));
      return [false, say("missed", { values: values.join(say("clauses")), rule: best.rule })];
    }
    const isBest = Math.abs(best.tp + best.fp - point.tp - point.fp) <= 1e-12 * found.rows && point.text;
    if (!isBest) return [true, say("justMet")];
    const claim = Goal.wantsFewest(limits) ? "fewestAlerts" : "mostRecall";
    return [true, say(model.curve.frontier ? claim : "bestKept", { rule: point.rule, n: kept(model) })];
  }

  function cost(name) {
    const { value, problem } = Numbers.read(State.get(name) ?? "1");
    return value >= 0 && value < Infinity ? { value } : { problem: problem ?? say("badCost") };
  }

  const perThousand = ({ fp, fn, rows }) => (1000 * (cost("fp").value * fp + cost("fn").value * fn)) / rows;

  // Of equal costs, the fewest false positives win, and then the most true positives.
  function cheapest({ curve, first, last }) {
    const [alarm, miss, prevalence] = [cost("fp").value, cost("fn").value, View.prevalence().value];
    const costs = curve.tp.map((_, at) => {
      const { fp, fn } = curve.at(at, prevalence);
      return at < first || at > last ? Infinity : alarm * fp + miss * fn;
    });
    const least = costs.reduce((a, b) => Math.min(a, b)) + 1e-13 * Math.max(costs[first], costs[last]);
    let at = costs.findIndex((one) => one <= least);
    while (at < last && curve.fp[at + 1] === curve.fp[at]) at += 1;
    return at;
  }

  function costAdvice(model) {
    const best = View.pointAt(model, cheapest(model));
    const [least, now] = [best, View.pointOf(model)].map((point) => Numbers.amount(perThousand(View.outcome(model, point))));
    const sentence = say(model.curve.hull ? "cheapest" : "cheapestKept", { rule: best.rule, cost: least, n: kept(model) });
    return [sentence, ...(best.at ? [] : [say("flagsNothing")]), say("costNow", { cost: now })].join(" ").replaceAll("。 ", "。");
  }

  State.watch(() => {
    const [model, { limits, problem }, prevalence] = [View.active(), View.goal(), View.prevalence()];
    showGoal(State.get("goal") ?? "", problem);
    const [isMet, textContent] = limits?.length ? judged(model, limits) : [false, ""];
    Object.assign(byId("goal-outcome"), { textContent, className: isMet ? "met" : "missed" });

    const costs = { fp: cost("fp"), fn: cost("fn") };
    if (costs.fp.value === 0 && costs.fn.value === 0) costs.fn = { problem: say("noCost") };
    Object.entries(showCosts).forEach(([name, show]) => show(State.get(name) ?? "1", costs[name].problem));
    showPrevalence(State.get("prevalence") ?? "", prevalence.problem);
    const isUsable = !(costs.fp.problem || costs.fn.problem || prevalence.problem);
    byId("advice").textContent = isUsable ? costAdvice(model) : "";
    byId("use-cheapest").disabled = !isUsable;
  });

  byId("prevalence").placeholder = Numbers.percent(View.reported).replace("%", "");
  byId("goal").addEventListener("change", (event) => enterGoal(event.target.value));
  byId("goal").addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && enterGoal(event.target.value));
  byId("find").addEventListener("click", () => enterGoal(byId("goal").value));
  all(".examples button").forEach((example) => example.addEventListener("click", () => enterGoal(example.textContent)));
  byId("use-cheapest").addEventListener("click", () => State.set(View.moving(View.active(), cheapest(View.active()))));
}
