// The control: the model, its threshold, and the recall, precision and alerts there.
if (View) {
  const slider = byId("slider");
  const showCut = boundField("cut", (text) => State.set({ [View.active().key]: text }));

  // Half the track is the positives' and half the negatives', so that rare positives each get room.
  // Low scores are on the left.
  const progress = (curve, tp, fp) => (tp / curve.positives + fp / curve.negatives) / 2;
  const turned = (curve, share) => (curve.lower ? share : 1 - share);
  const moveTo = (at) => State.set(View.moving(View.active(), at));

  // To the next higher threshold, or with -1 the next lower.
  function step(direction) {
    const model = View.active();
    const { at, tp, fp } = View.pointOf(model);
    const flagsMore = direction < 0 !== model.curve.lower;
    const isBetween = tp + fp > (model.curve.tp[at] + model.curve.fp[at]) * (1 + 1e-12);
    moveTo(flagsMore ? at + 1 : Math.max(isBetween ? at : at - 1, Math.min(at, 1)));
  }

  function showNumbers(model, point) {
    const found = View.outcome(model, point);
    const prevalence = View.prevalence().value;
    const restated = prevalence && say("atPrevalence", { share: Numbers.percent(prevalence) });
    const outOf = (part, whole) => say("outOf", { part: Numbers.amount(part), whole: Numbers.amount(whole) });
    const details = {
      recall: outOf(point.tp, model.curve.positives),
      precision: restated || outOf(found.tp, found.alerts),
      alerts: restated || say("ofRows", { share: Numbers.percent(found.flagged) }),
    };
    Object.entries(details).forEach(([metric, detail]) => {
      byId(metric).textContent = View.shown(found, metric);
      byId(`${metric}-detail`).textContent = detail;
    });
  }

  // Whatever does not follow the control says so, once that matters.
  function showWhatIsFixed() {
    const isChanged = View.prevalence().isOther || View.models.some((model) => !View.pointOf(model).isOwn);
    const rules = View.models.map((model) => `${model.of} ${View.ownPoint(model).rule}`.trim());
    const textContent = say("fixed", { rules: rules.join(say("clauses")), share: Numbers.percent(View.reported) });
    all(".fixed").forEach((note) => Object.assign(note, { textContent, hidden: !isChanged }));
  }

  State.watch(() => {
    const model = View.active();
    const point = View.pointOf(model);
    byId("model").value = View.models.indexOf(model);
    byId("control").style.setProperty("--active", model.colour);
    byId("sign").textContent = model.curve.sign(point.strict);
    byId("cut").placeholder = View.ownPoint(model).text || say("asGiven");
    showCut(State.get(model.key) || point.text, point.problem ?? point.remark, !point.problem);
    slider.value = turned(model.curve, progress(model.curve, point.tp, point.fp));
    slider.setAttribute("aria-valuetext", point.rule);
    showNumbers(model, point);
    showWhatIsFixed();
  });

  slider.addEventListener("input", () => {
    const { curve } = View.active();
    const reached = turned(curve, slider.valueAsNumber);
    moveTo(Math.max(curve.search((at) => progress(curve, curve.tp[at], curve.fp[at]) >= reached), 1));
  });
  slider.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (!direction || event.altKey || event.metaKey) return;
    event.preventDefault();
    step(direction);
  });
  byId("lower").addEventListener("click", () => step(-1));
  byId("higher").addEventListener("click", () => step(1));
  byId("model").addEventListener("change", (event) => State.set({ ...View.activating(View.models[event.target.value]), pick: null }));
  byId("reset").addEventListener("click", () => {
    const names = ["goal", "fp", "fn", "prevalence", ...View.models.map((model) => model.key)];
    State.set(Object.fromEntries(names.map((name) => [name, null])));
  });
  // Links must not land under the control.
  new ResizeObserver(() => byId("threshold").style.setProperty("--control", `${byId("control").offsetHeight}px`)).observe(byId("control"));
}
