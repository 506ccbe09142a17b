// Each scored model's confusion matrix follows its threshold and the prevalence.
for (const card of all("[data-live]")) {
  const model = View.models[card.dataset.live];
  State.watch(() => {
    const [point, prevalence] = [View.pointOf(model), View.prevalence().value];
    const found = View.outcome(model, point);
    const conditions = [point.text ? say("at", { rule: point.rule }) : point.rule];
    if (prevalence) conditions.push(say("atPrevalence", { share: Numbers.percent(prevalence) }));
    card.querySelector(".rule").textContent = conditions.join(say("clauses"));
    for (const cell of all("[data-cell]", card)) {
      const name = cell.dataset.cell;
      const ofClass = ["tp", "fn"].includes(name) ? found.tp + found.fn : found.fp + found.tn;
      (cell.firstElementChild ?? cell).textContent = Numbers.amount(found[name]);
      cell.style.setProperty("--depth", Math.sqrt(found[name] / ofClass));
    }
    all("[data-metric]", card).forEach((cell) => (cell.textContent = View.shown(found, cell.dataset.metric)));
  });
}
