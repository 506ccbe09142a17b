// One score's thresholds, as counts.py packs them. Place 0 flags nothing, and each later place flags
// one more of the scores that were kept. Inside, scores are signed so that high is positive.
class Curve {
  static #ARRAYS = { uint8: Uint8Array, uint16: Uint16Array, int32: Int32Array, float32: Float32Array, float64: Float64Array };

  static #unpack([kind, text]) {
    return [...new Curve.#ARRAYS[kind](Uint8Array.from(atob(text), (char) => char.charCodeAt(0)).buffer)];
  }

  constructor(packed, strict = false) {
    const { lower, whole, frontier, hull, bits } = packed;
    Object.assign(this, { lower, whole, frontier, hull, bits, strict, way: lower ? -1 : 1 });
    const signed = (column) => Curve.#unpack(column).map((score) => this.way * score);
    const running = (column, sum = 0) => [0, ...Curve.#unpack(column).map((n) => (packed.increments ? (sum += n) : n))];
    this.scores = [Infinity, ...signed(packed.scores)];
    // The most positive score that each place leaves unflagged, whether or not it was kept.
    this.following = whole ? this.scores.slice(1) : signed(packed.following);
    this.tp = running(packed.tp);
    this.fp = running(packed.fp);
    this.last = this.tp.length - 1;
    this.positives = this.tp[this.last];
    this.negatives = this.fp[this.last];
  }

  // A threshold is rounded to the scores' own type before it is compared with them.
  #rounded(threshold) {
    if (this.bits !== 16 || !Number.isFinite(threshold)) return this.bits === 32 ? Math.fround(threshold) : threshold;
    const step = 2 ** (Math.max(Math.floor(Math.log2(Math.abs(threshold))), -14) - 10);
    const steps = threshold / step;
    const nearest = Math.abs(steps % 1) === 0.5 ? 2 * Math.round(steps / 2) : Math.round(steps);
    return Math.abs(nearest * step) > 65504 ? threshold * Infinity : nearest * step;
  }

  // The last place whose score a threshold flags, and whether it flags nothing more than that place.
  place(threshold) {
    const cut = this.way * this.#rounded(threshold);
    const flags = (score) => (this.strict ? score > cut : score >= cut);
    const at = this.search((place) => place > 0 && !flags(this.scores[place])) - 1;
    return { at, isExact: at === this.last || !flags(this.following[at]) };
  }

  // The first place that passes a test which, once passed, is passed by all the later ones.
  search(passes) {
    let [low, high] = [0, this.last + 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (passes(middle)) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  // The threshold with the fewest digits that flags just what a place does; null if there is none.
  threshold(at, isAllowed = () => true) {
    const ends = [this.scores[at], this.following[at]];
    const anchors = (this.strict ? ends.reverse() : ends).filter(Number.isFinite);
    const candidates = [0, 1, -1].map((step) => Math.floor(anchors[0] ?? 0) + step);
    for (let digits = 1; digits < 17; digits += 1) {
      for (const anchor of anchors.filter(Boolean)) {
        const unit = 10 ** (Math.floor(Math.log10(Math.abs(anchor))) + 1 - digits);
        candidates.push(...[0, -1, 1].map((step) => Number((anchor + step * unit).toPrecision(digits))));
      }
    }
    const fits = (threshold) => {
      const found = this.place(threshold);
      return found.at === at && found.isExact && isAllowed(threshold);
    };
    return [...candidates, ...anchors, -Infinity, Infinity].map((one) => this.way * one + 0).find(fits) ?? null;
  }

  rule(text, strict = this.strict) {
    return `${this.sign(strict)} ${text}`;
  }

  sign(strict = this.strict) {
    return (this.lower ? "≤<" : "≥>")[Number(strict)];
  }

  // The matrix and its metrics where this weight is flagged, restated if a prevalence is given.
  outcome(found, falseAlarms, prevalence) {
    const whole = this.positives + this.negatives;
    const up = prevalence ? (whole * prevalence) / this.positives : 1;
    const down = prevalence ? (whole * (1 - prevalence)) / this.negatives : 1;
    const [tp, fp] = [found * up, falseAlarms * down];
    const [fn, tn] = [Math.max(this.positives - found, 0) * up, Math.max(this.negatives - falseAlarms, 0) * down];
    const rows = tp + fn + (fp + tn);
    return {
      tp, fp, fn, tn, rows,
      alerts: tp + fp,
      flagged: (tp + fp) / rows,
      precision: tp / (tp + fp),
      recall: tp / (tp + fn),
      fnr: fn / (tp + fn),
      specificity: tn / (tn + fp),
      fpr: fp / (tn + fp),
      npv: tn / (tn + fn),
      f1: (2 * tp) / (2 * tp + fp + fn),
      accuracy: (tp + tn) / rows,
      lift: (tp / (tp + fp)) * (rows / (tp + fn)),
      mcc: (tp * tn - fp * fn) / Math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
    };
  }

  at(place, prevalence) {
    return this.outcome(this.tp[place], this.fp[place], prevalence);
  }
}
