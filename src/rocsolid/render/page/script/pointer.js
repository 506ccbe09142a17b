// The threshold and the counts under the pointer. A click of the mouse moves the control there.
{
  const tip = document.body.appendChild(element("div", { id: "tip", hidden: true }));
  const REACH = 40; // In the figure's points.

  // The curves that can be pointed at: the picked one if the figure has it, or else all.
  function candidates(chart) {
    const every = [...chart.models, ...chart.classes];
    const picked = every.filter((one) => (one.series ?? String(one.number)) === State.get("pick"));
    return picked.length ? picked : every;
  }

  function nearest(chart, { x, y }) {
    let best = null;
    chart.points ??= new Map();
    for (const owner of candidates(chart)) {
      const { curve } = owner;
      if (!chart.points.has(owner)) {
        const valuesAt = (at) => (chart.axes ? chart.values(curve.at(at, View?.stated)) : [curve.way * curve.scores[at]]);
        chart.points.set(owner, curve.tp.map((_, at) => valuesAt(at)));
      }
      chart.points.get(owner).forEach(([across, up], at) => {
        const [cx, cy] = [chart.x(across), chart.axes ? chart.y(up) : y];
        const distance = Math.hypot(cx - x, cy - y);
        const isSettable = at >= (owner.first || 1) && at <= (owner.last ?? curve.last);
        if (isSettable && distance < (best?.distance ?? REACH) && chart.holds(cx, cy)) best = { owner, at, cx, cy, distance };
      });
    }
    return best;
  }

  function lines({ owner, at }) {
    const { curve } = owner;
    const found = curve.at(at, View?.stated);
    const rule = curve.rule(Numbers.threshold(owner.thresholdAt?.(at) ?? curve.threshold(at)));
    const counts = Object.fromEntries(["tp", "fn", "fp"].map((cell) => [cell, Numbers.amount(found[cell])]));
    const rates = ["recall", "precision"].map((metric) => labelled(say(metric), View?.shown(found, metric) ?? Numbers.rate(found[metric])));
    const isRestated = View && (View.stated || View.prevalence().isOther);
    return [
      `${owner.series ? owner.shown : owner.of} ${rule}`.trim(),
      rates.join(say("clauses")),
      say("rightAndWrong", counts),
      ...(isRestated ? [say("atPrevalence", { share: Numbers.percent(View.reported) })] : []),
    ];
  }

  function hide() {
    tip.hidden = true;
    all("circle.probe").forEach((probe) => probe.setAttribute("r", 0));
  }

  for (const chart of CHARTS.filter((one) => candidates(one).length)) {
    const probe = chart.add("circle", { class: "probe" });
    let pointerType = "";
    const show = (event) => {
      const found = nearest(chart, chart.under(event));
      pointerType = event.pointerType;
      hide();
      if (!found) return;
      setAttributes(probe, { cx: found.cx, cy: found.cy, r: 3.5 });
      tip.replaceChildren(...lines(found).map((line) => element("div", {}, line)));
      tip.hidden = false;
      const below = event.clientY + 18;
      const isAbove = pointerType !== "mouse" || below + tip.offsetHeight > innerHeight;
      tip.style.left = `${Math.max(4, Math.min(event.clientX + 14, document.documentElement.clientWidth - tip.offsetWidth - 4))}px`;
      tip.style.top = `${isAbove ? event.clientY - tip.offsetHeight - 24 : below}px`;
    };
    chart.svg.classList.add("pointed");
    chart.svg.addEventListener("pointermove", show);
    chart.svg.addEventListener("pointerdown", show);
    chart.svg.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hide());
    chart.svg.addEventListener("click", (event) => {
      const found = pointerType === "mouse" && !chart.wasDragged && nearest(chart, chart.under(event));
      if (found?.owner?.key) State.set({ ...View.activating(found.owner), ...View.moving(found.owner, found.at) });
    });
  }
  addEventListener("scroll", hide, { passive: true });
}
