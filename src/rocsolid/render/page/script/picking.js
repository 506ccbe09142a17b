// Picking a model or a class, from a legend or the list, dims the other curves in every figure.
{
  const picked = () => State.get("pick") ?? "";

  function pick(series) {
    const model = View?.models.find((one) => String(one.number) === series);
    State.set({ pick: series || null, ...(model && View.activating(model)) });
  }

  const buttons = all(".legend")
    .map((legend) => all("[data-pick]", legend))
    .filter((lines) => lines.length > 1)
    .flat()
    .map((line) => {
      const { pick: series } = line.dataset;
      const button = element("button", { type: "button", value: series, onclick: () => pick(picked() === series ? "" : series) });
      button.append(...line.childNodes);
      return line.appendChild(button);
    });
  byId("class")?.addEventListener("change", (event) => pick(event.target.value));

  // A class that a figure has in grey, or not at all, is drawn from its counts.
  function drawClass(chart, { curve, colour, series }) {
    const points = curve.tp.map((_, at) => chart.values(curve.at(at))).filter(([across]) => chart.kind === "roc" || across > 0);
    const [x, y] = [(value) => chart.x(value, chart.whole), (value) => chart.y(value, chart.whole)];
    // Precision holds back to the recall before, as in the figure.
    const steps = points.map(([across, up]) => (chart.kind === "roc" ? `L${x(across)} ${y(up)}` : `V${y(up)}H${x(across)}`));
    chart.lens.append(shape("path", { class: "picked", stroke: colour, "data-series": series, d: `M${x(0)} ${y(points[0][1])}${steps.join("")}` }));
  }

  function legendLine(chart, { shown, areas, colour }) {
    const swatch = element("i", { className: "swatch solid" });
    swatch.style.setProperty("--colour", colour);
    chart.figure.querySelector(".legend").append(element("li", { className: "added" }, swatch, labelled(shown, areas[chart.kind])));
  }

  let drawn = "";
  State.watch(() => {
    if (byId("class")) byId("class").value = CLASSES.some((one) => one.series === picked()) ? picked() : "";
    if (drawn === picked()) return;
    drawn = picked();
    all(".picked, .legend .added").forEach((old) => old.remove());
    for (const chart of CHARTS) {
      const own = chart.classes.find((one) => one.series === drawn);
      if (!own || all("[data-series]", chart.svg).some((one) => one.dataset.series === drawn)) continue;
      drawClass(chart, own);
      legendLine(chart, own);
    }
    for (const svg of all(".plot")) {
      const parts = all("[data-series]", svg);
      const isThere = parts.some((part) => part.dataset.series === drawn);
      parts.forEach((part) => part.classList.toggle("dimmed", isThere && part.dataset.series !== drawn));
    }
    buttons.forEach((button) => button.setAttribute("aria-pressed", button.value === drawn));
  });
}
