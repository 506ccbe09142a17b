// The marks of each model's threshold, in place of those that were drawn at the report's own.
for (const chart of CHARTS.filter((one) => one.models.length)) {
  all(".chosen", chart.svg).forEach((drawn) => drawn.remove());

  for (const model of chart.models) {
    const look = chart.axes ? { r: 4, fill: model.colour, "data-series": model.number } : { y1: chart.top, y2: chart.bottom };
    const mark = chart.add(chart.axes ? "circle" : "line", { class: "mark", ...look });
    State.watch(() => {
      const point = View.pointOf(model);
      if (chart.axes) {
        const [across, up] = chart.values(model.curve.outcome(point.tp, point.fp, View.stated));
        const [cx, cy] = [chart.x(across), chart.y(up)];
        mark.style.display = chart.holds(cx, cy) ? "" : "none";
        if (chart.holds(cx, cy)) setAttributes(mark, { cx, cy });
      } else {
        const x = Math.min(Math.max(chart.x(point.value ?? 0), chart.left), chart.right);
        setAttributes(mark, { x1: x, x2: x }).style.display = point.text ? "" : "none";
      }
    });
  }

  // These were drawn for one prevalence. At another, a mark on their curves would contradict the control.
  if (["pr", "gain", "lift", "thresholds"].includes(chart.kind)) {
    const note = element("p", { className: "drawn-at" });
    chart.figure.querySelector("h3").after(note);
    State.watch(() => {
      const { value, isOther = false } = View.prevalence();
      note.hidden = !chart.figure.classList.toggle("outdated", isOther);
      if (isOther) note.textContent = say("drawnAt", { share: Numbers.percent(View.reported), typed: Numbers.percent(value) });
    });
  }
}
