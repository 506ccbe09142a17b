// Numbers as people type them, and as the page shows them.
const Numbers = (() => {
  const NUMBER = /^([+-]?(?:\d+\.?\d*|\.\d+))(?:e([+-]?\d{1,3}))?$/;
  const THOUSANDS = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;

  // Full-width digits and marks become the usual ones.
  const tidy = (text) => text.normalize("NFKC").replaceAll("。", ".").replaceAll("−", "-").trim().toLowerCase();

  // Gives {value} or {problem}. A comma is a decimal point unless it could part thousands: "1,500"
  // is then read only as a count. A percentage is scaled in its text, since 0.7 / 100 is not 0.007.
  function read(typed, { isCount = false, inPercent = false } = {}) {
    let text = tidy(typed);
    const shift = inPercent || text.endsWith("%") ? -2 : 0;
    text = text.replace(/\s*%$/, "");
    if (/^[+-]?inf$/.test(text)) return { value: text[0] === "-" ? -Infinity : Infinity };
    if (THOUSANDS.test(text)) {
      if (!isCount && /^[^,]+,\d{3}$/.test(text)) return { problem: say("comma") };
      text = text.replaceAll(",", "");
    }
    const parts = NUMBER.exec(text.replace(",", "."));
    return parts ? { value: Number(`${parts[1]}e${Number(parts[2] ?? 0) + shift}`) } : { problem: say("notANumber") };
  }

  // Three places, and more where three would show a false 0 or 1, or would flatter the value up to
  // a round number or to one of the `targets`.
  function rate(value, targets = []) {
    if (Number.isNaN(value)) return "n/a";
    const misleads = (shown) =>
      shown !== value &&
      (shown === 0 ||
        Math.abs(shown) === 1 ||
        (shown - value > 1e-12 && Number(((shown > 0.97 ? 200 : 100) * shown).toFixed(9)) % 1 === 0) ||
        targets.some((target) => Math.sign(shown - target) !== Math.sign(value - target)));
    let places = 3;
    while (places < 17 && misleads(Number(value.toFixed(places)))) places += 1;
    return value.toFixed(places);
  }

  // A count or a sum of weights.
  function amount(value, roundingMode = "halfExpand") {
    const near = Number(value.toPrecision(14));
    const digits = Number.isInteger(near) || near >= 100 ? { maximumFractionDigits: 1 } : { maximumSignificantDigits: 4 };
    return near.toLocaleString("en", { ...digits, roundingMode });
  }

  const percent = (share) => `${Number((100 * share).toPrecision(share > 0.999 ? 6 : 3))}%`;
  const threshold = (value) => String(value).replace("Infinity", "inf");

  return { tidy, read, rate, amount, percent, threshold };
})();
