// Zooming: by buttons toward the corner where a good curve lies, or by dragging a box.
for (const chart of CHARTS.filter((one) => ["roc", "pr", "gain", "lift"].includes(one.kind))) {
  const { svg, whole } = chart;
  const LEAST = 1 / 32; // Of an axis. The lines were not drawn finely enough for more.

  // Each curve is moved and stretched inside a group that keeps its clipping in place.
  const lenses = all("[clip-path]:not(.unzoomed *)", svg).map((drawn) => {
    const clipped = shape("g", { "clip-path": drawn.getAttribute("clip-path") });
    drawn.removeAttribute("clip-path");
    drawn.replaceWith(clipped);
    const lens = clipped.appendChild(shape("g", { class: "lens" }));
    lens.append(drawn);
    return lens;
  });
  chart.lens = chart.add("g", { "clip-path": lenses[0].parentNode.getAttribute("clip-path") }).appendChild(shape("g", { class: "lens" }));
  lenses.push(chart.lens);
  const ticks = chart.add("g", { class: "ticks" });

  function roundValues(low, high) {
    const power = 10 ** Math.floor(Math.log10((high - low) / 4));
    const step = [1, 2, 5, 10].map((size) => size * power).find((size) => (high - low) / size <= 5.5);
    const first = Math.ceil(low / step);
    const places = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
    return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => ((first + at) * step).toFixed(places));
  }

  function drawTicks([x0, x1, y0, y1]) {
    const label = (text, attributes) => Object.assign(shape("text", attributes), { textContent: text });
    for (const text of roundValues(x0, x1)) {
      const x = chart.x(Number(text));
      ticks.append(shape("line", { x1: x, x2: x, y1: chart.top, y2: chart.bottom }), label(text, { x, y: chart.bottom + 13, "text-anchor": "middle" }));
    }
    // There is room for three characters beside the axis's title, so a leading zero is left out.
    for (const text of roundValues(y0, y1)) {
      const y = chart.y(Number(text));
      const short = text.replace(/^0(?=\.\d\d)/, "").replace(/^1\.00+$/, "1.0");
      ticks.append(shape("line", { x1: chart.left, x2: chart.right, y1: y, y2: y }), label(short, { x: chart.left - 3, y: y + 3, "text-anchor": "end" }));
    }
  }

  // A range of some size from one of its ends, moved so that it lies within the whole axis.
  function fitted(low, high, size, keepsHigh, [least, most]) {
    const span = Math.min(Math.max(size, LEAST * (most - least)), most - least);
    const start = Math.min(Math.max(keepsHigh ? high - span : low, least), most - span);
    return [start, start + span];
  }

  // The margin round the unit square shrinks with the zoom, or it would soon fill the figure.
  function zoomTo([x0, x1, y0, y1], factor) {
    const inner = (low, high, span) => [Math.max(low, -0.015 * span), high > 1.1 ? high : Math.min(high, 1 + 0.015 * span)];
    const [width, height] = [factor * (x1 - x0), factor * (y1 - y0)];
    const isWhole = width > 0.99 * (whole[1] - whole[0]) && height > 0.99 * (whole[3] - whole[2]);
    const limits = [
      ...fitted(x0, x1, width, chart.kind === "pr", inner(whole[0], whole[1], width)),
      ...fitted(y0, y1, height, true, inner(whole[2], whole[3], height)),
    ];
    State.set({ [`zoom.${chart.figure.id}`]: isWhole ? null : limits.map((end) => Number(end.toFixed(5))).join("_") });
  }

  const button = (sign, name, title, factor) =>
    setAttributes(element("button", { type: "button", title, onclick: () => zoomTo(chart.limits, factor) }, sign), { "aria-label": name });
  const zoomOut = button("−", say("zoomOut"), say("zoomOut"), 2.05);
  chart.figure.append(element("div", { className: "zoom" }, zoomOut, button("+", say("zoomIn"), say("zoomHint"), 0.5)));

  State.watch(() => {
    const isZoomed = chart.limits !== whole;
    const [sx, sy] = [0, 2].map((at) => (whole[at + 1] - whole[at]) / (chart.limits[at + 1] - chart.limits[at]));
    const matrix = [sx, 0, 0, sy, chart.x(whole[0]) - sx * chart.left, chart.y(whole[2]) - sy * chart.bottom];
    lenses.forEach((lens) => lens.setAttribute("transform", `matrix(${matrix.join(" ")})`));
    svg.classList.toggle("zoomed", isZoomed);
    zoomOut.disabled = !isZoomed;
    ticks.replaceChildren();
    if (isZoomed) drawTicks(chart.limits);
  });

  // A finger scrolls the page, so only a mouse drags a box.
  const box = chart.add("rect", { class: "probe" });
  let start = null;
  svg.addEventListener("pointerdown", (event) => {
    chart.wasDragged = false;
    start = event.pointerType === "mouse" && event.button === 0 ? chart.under(event) : null;
    if (start) svg.setPointerCapture(event.pointerId);
  });
  svg.addEventListener("pointermove", (event) => {
    if (!start) return;
    const { x, y } = chart.under(event);
    const [width, height] = [Math.abs(x - start.x), Math.abs(y - start.y)];
    chart.wasDragged = Math.min(width, height) > 4;
    setAttributes(box, { x: Math.min(x, start.x), y: Math.min(y, start.y), width, height });
  });
  svg.addEventListener("pointerup", (event) => {
    if (start && chart.wasDragged) {
      const ends = (axis) => [start, chart.under(event)].map((corner) => corner.values[axis]).sort((a, b) => a - b);
      zoomTo([...ends(0), ...ends(1)], 1);
    }
    start = null;
    setAttributes(box, { width: 0, height: 0 });
  });
}
