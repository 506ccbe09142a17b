// A goal such as "recall at least 90%": reading it, in either language, and finding its threshold.
const Goal = (() => {
  // Longer names come first, since some hold shorter ones.
  const NAMES = {
    fpr: /false[ _]positive[ _]rate|fpr|假正例率|假阳性率|误报率/,
    flagged: /share flagged|flagged|预测为正的比例/,
    recall: /recall|sensitivity|tpr|召回率?|查全率|灵敏度|敏感度/,
    precision: /precision|ppv|精确率|查准率/,
    specificity: /specificity|特异度|特异性/,
    alerts: /alerts?|[个条次]?(?:告警|报警|警报)数?/,
  };
  const TESTS = {
    ">=": />=|≥|at least|no less than|至少|不低于|不少于|不小于/,
    "<=": /<=|≤|at most|no more than|up to|至多|最多|不超过|不高于|不多于|不大于/,
    ">": />|above|over|more than|高于|大于|超过/,
    "<": /<|below|under|less than|fewer than|低于|小于|少于/,
  };
  const HOLDS = { ">=": (a, b) => a >= b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, "<": (a, b) => a < b };
  const FLOORS = ["recall", "precision", "specificity"];

  // One limit, or a problem. Every word must be understood.
  function readLimit(part) {
    let rest = part;
    const take = (patterns) => {
      const name = Object.keys(patterns).find((one) => patterns[one].test(rest));
      if (name) rest = rest.replace(patterns[name], " ");
      return name;
    };
    let metric = take(NAMES);
    if (metric === "alerts" && rest.includes("%")) metric = "flagged";
    const isFloor = FLOORS.includes(metric);
    const test = take(TESTS) ?? (isFloor ? ">=" : "<=");
    const isCount = metric === "alerts";
    const { value } = Numbers.read(rest.replace(/\b(?:of|is)\b|[为个条次]/g, ""), { isCount });
    if (!metric || !(value >= 0)) return { problem: say("badGoal") };
    if (!isCount && value > 1) return { problem: say("badRate") };
    if (test.startsWith(">") !== isFloor) return { problem: say(isFloor ? "floorOnly" : "ceilingOnly", { metric: say(metric) }) };
    return { metric, value, holds: (outcome) => HOLDS[test](outcome[metric], value) };
  }

  // Gives {limits} or {problem}.
  function read(text) {
    const parts = Numbers.tidy(text).split(/\band\b|[;&]|,(?!\d)|并?且/);
    const limits = parts.filter((part) => part.trim()).map(readLimit);
    return limits.find((limit) => limit.problem) ?? { limits };
  }

  // A floor on recall asks for the fewest alerts that reach it. Any other goal asks for most recall.
  const wantsFewest = (limits) => limits.some((limit) => limit.metric === "recall");

  // The best place that meets every limit, or null. Of places that find as much, the first is best.
  function best(model, limits, prevalence) {
    const { curve } = model;
    let found = null;
    for (let at = model.first; at <= model.last; at += 1) {
      if (found !== null && curve.tp[at] === curve.tp[found]) continue;
      const outcome = curve.at(at, prevalence);
      if (!limits.every((limit) => limit.holds(outcome))) continue;
      found = at;
      if (wantsFewest(limits)) break;
    }
    return found;
  }

  return { read, best, wantsFewest };
})();
