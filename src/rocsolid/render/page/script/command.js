// The command that gives the numbers on show, or for a report made in Python, its keywords.
if (View) {
  const { verb, words, names, others } = DATA.explorer.command;

  // Each model's name, as it is to be written, and its threshold.
  function thresholds() {
    const own = View.models.map((model, index) => {
      const point = View.pointOf(model);
      const text = point.text && point.strict !== View.strict ? View.pointAt(model, point.at).text : point.text;
      return [names?.[index] ?? "", text];
    });
    return [...own.filter(([, text]) => text && text !== "null"), ...others];
  }

  function forShell(prevalence) {
    const flags = thresholds().map(([name, text]) => `--threshold ${name}${text}`);
    if (View.strict) flags.push("--strict");
    if (prevalence) flags.push(`--prevalence ${prevalence}`);
    // A comparison would rank by these, and neither more nor fewer alerts is better.
    if (verb !== "compare") flags.push("--metrics recall,precision,alerts");
    return ["rocsolid", verb, ...flags, words].join(" ");
  }

  function forPython(prevalence) {
    const each = thresholds().map(([name, text]) => name + text.replace("inf", 'float("inf")'));
    const keywords = each.length ? [`threshold=${names ? `{${each.join(", ")}}` : each[0]}`] : [];
    if (View.strict) keywords.push("strict=True");
    if (prevalence) keywords.push(`prevalence=${prevalence}`);
    return keywords.join(", ");
  }

  byId("command-kind").textContent = say(verb ? "command" : "keywords");
  State.watch(() => {
    byId("command").textContent = (verb ? forShell : forPython)(View.prevalence().value);
    byId("copy").textContent = say("copy");
  });
  // Unlike the clipboard's own interface, this works in a notebook's frame and over plain HTTP.
  byId("copy").addEventListener("click", () => {
    getSelection().selectAllChildren(byId("command"));
    if (document.execCommand("copy")) byId("copy").textContent = say("copied");
  });
}
