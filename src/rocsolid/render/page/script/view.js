// What the state means: each model's threshold, the prevalence, and the numbers at them.
const View = (() => {
  if (!DATA.explorer) return null;
  const { strict, prevalence: stated } = DATA.explorer;

  const models = DATA.explorer.models.map((given, index) => {
    const curve = new Curve(given.curve, strict);
    const allows = (value) => !given.probabilities || (value > 0 && value < 1);
    const thresholdAt = (at) => curve.threshold(at, allows);
    // No threshold flags nothing where the top score is the highest there can be, and likewise all.
    let [first, last] = [0, curve.last];
    while (first < last && thresholdAt(first) === null) first += 1;
    while (last > first && thresholdAt(last) === null) last -= 1;
    const colour = `var(--model${given.number % 6})`;
    return { ...given, curve, allows, thresholdAt, first, last, colour, key: `threshold${index + 1}` };
  });
  const { positives, negatives } = models[0].curve;
  const reported = stated ?? positives / (positives + negatives);

  // A point has the weight that it flags, and `at`, which is its place or the one just before it.
  function pointAt(model, at, value = model.thresholdAt(at)) {
    const { curve } = model;
    const text = Numbers.threshold(value);
    return { at, value, text, strict, rule: curve.rule(text), tp: curve.tp[at], fp: curve.fp[at] };
  }

  function ownPoint({ curve, own }) {
    const flagged = (own.tp + own.fp) * (1 + 1e-12);
    const at = curve.search((place) => curve.tp[place] + curve.fp[place] > flagged) - 1;
    const text = own.threshold ?? "";
    const rule = text ? curve.rule(text, own.strict) : say("asGiven");
    return { ...own, at, text, rule, value: Numbers.read(text).value, isOwn: true };
  }

  function pointOf(model) {
    const [typed, own] = [State.get(model.key), ownPoint(model)];
    if (!typed?.trim()) return own;
    const { value, problem = model.allows(value) ? "" : say("badProbability") } = Numbers.read(typed);
    if (problem) return { ...own, problem: `${problem} ${say("ownInstead")}` };
    if (value === own.value && own.strict === strict) return own;
    const { at, isExact } = model.curve.place(value);
    if (isExact) return pointAt(model, at, value);
    const near = pointAt(model, Math.min(Math.max(at, 1, model.first), model.last));
    return { ...near, remark: say("snapped", { typed: Numbers.threshold(value), rule: near.rule }) };
  }

  // `value` is what counts are restated for, if anything, and `isOther` says that the reader set it.
  function prevalence() {
    const typed = State.get("prevalence");
    if (!typed?.trim()) return { value: stated };
    const { value, problem } = Numbers.read(typed, { inPercent: true });
    if (value > 0 && value < 1) return { value, isOther: value !== reported };
    return { value: stated, problem: problem ?? say("badPrevalence") };
  }

  const active = () => models[Number(State.get("model") ?? 1) - 1] ?? models[0];
  const outcome = (model, point) => model.curve.outcome(point.tp, point.fp, prevalence().value);
  const goal = () => Goal.read(State.get("goal") ?? "");

  // A metric as text. It never seems to meet a goal or a gate that it misses.
  function shown(found, metric) {
    if (metric === "alerts") return Numbers.amount(found.alerts, "ceil");
    const targets = (goal().limits ?? []).filter((limit) => limit.metric === metric);
    return Numbers.rate(found[metric], [...targets.map((limit) => limit.value), ...DATA.explorer.limits]);
  }

  // The changes to the state that make a model the active one, and that put it at a place.
  const activating = (model) => ({ model: models.indexOf(model) ? models.indexOf(model) + 1 : null });
  const moving = (model, at) => ({ [model.key]: pointAt(model, Math.min(Math.max(at, model.first), model.last)).text });

  return { models, strict, stated, reported, pointAt, ownPoint, pointOf, prevalence, active, outcome, goal, shown, activating, moving };
})();
