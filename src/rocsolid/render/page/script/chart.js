// A figure of thresholds that the script draws on: its scales, and the curves that it shows.
class Chart {
  // What lies along each axis. The figures with a score along the bottom have a line for a mark.
  static AXES = {
    roc: ["fpr", "recall"],
    pr: ["recall", "precision"],
    gain: ["flagged", "recall"],
    lift: ["flagged", "lift"],
    det: ["fpr", "fnr"],
    distributions: null,
    thresholds: null,
  };

  // The normal deviate of a share, to 0.0005, by Abramowitz and Stegun's formula 26.2.23.
  static #deviate(share) {
    const t = Math.sqrt(-2 * Math.log(Math.max(Math.min(share, 1 - share), 1e-12)));
    const size = t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
    return share < 0.5 ? -size : size;
  }

  constructor(figure, classes) {
    const [x0, x1, left, right, y0, y1, bottom, top] = figure.dataset.axes.split(" ").map(Number);
    const { kind, of } = figure.dataset;
    Object.assign(this, { figure, kind, left, right, bottom, top, svg: figure.querySelector("svg"), axes: Chart.AXES[kind] });
    this.whole = [x0, x1, y0, y1];
    this.models = (View?.models ?? []).filter((model) => this.axes || model.of === of);
    this.classes = classes.filter((one) => one.of === of);
    this.limits = this.whole;
  }

  x(value, [x0, x1] = this.limits) {
    return this.left + ((this.right - this.left) * (value - x0)) / (x1 - x0);
  }

  y(value, [, , y0, y1] = this.limits) {
    return this.bottom + ((this.top - this.bottom) * (value - y0)) / (y1 - y0);
  }

  // An outcome in the units of the axes.
  values(outcome) {
    return this.axes.map((metric) => (this.kind === "det" ? Chart.#deviate(outcome[metric]) : outcome[metric]));
  }

  holds(x, y) {
    return x >= this.left - 0.5 && x <= this.right + 0.5 && y >= this.top - 0.5 && y <= this.bottom + 0.5;
  }

  // Where the pointer is, in the figure's points and in the units of its axes.
  under(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    const [x0, x1, y0, y1] = this.limits;
    const values = [x0 + ((x1 - x0) * (x - this.left)) / (this.right - this.left), y0 + ((y1 - y0) * (y - this.bottom)) / (this.top - this.bottom)];
    return { x, y, values };
  }

  add(tag, attributes) {
    return this.svg.appendChild(shape(tag, attributes));
  }
}

const CLASSES = DATA.classes.map((one) => ({
  ...one,
  curve: new Curve(one.curve),
  series: `class${one.number}`,
  colour: `var(--class${one.number % 10})`,
}));
const CHARTS = all("figure[data-axes]")
  .filter((figure) => figure.dataset.kind in Chart.AXES)
  .map((figure) => new Chart(figure, CLASSES));
for (const chart of CHARTS) {
  // The first to watch, so that whatever else is drawn on a chart finds its limits up to date.
  State.watch(() => {
    const given = (State.get(`zoom.${chart.figure.id}`) ?? "").split("_").map(Number);
    const isValid = given.length === 4 && given.every(Number.isFinite) && given[1] - given[0] > 1e-6 && given[3] - given[2] > 1e-6;
    chart.limits = isValid ? given : chart.whole;
  });
}
