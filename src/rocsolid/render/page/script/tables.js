// Sorting a table by any column, and saying when a table or a figure scrolls sideways.
{
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

  // The number that a cell opens with, after any words, or NaN. A p-value may be "< 0.001".
  function numberIn(text) {
    const found = /^(?:.*[:：]\s*)?(< )?([+-]?(?:[\d,]*\.?\d+(?:e[+-]?\d+)?|inf))(?:$|[\s%*（])/.exec(text.trim());
    return found ? Number(found[2].replaceAll(",", "").replace("inf", "Infinity")) * (found[1] ? 0.999 : 1) : NaN;
  }

  // Rows in groups: an indented row belongs to the one above it.
  function groupsOf(table) {
    const groups = [];
    for (const row of table.tBodies[0].rows) {
      if (groups.length && /^ {2}\D/.test(row.cells[0].textContent) && !table.matches(".ranked")) groups.at(-1).push(row);
      else groups.push([row]);
    }
    return groups;
  }

  // Cells without a value come last in either direction.
  function sorted(groups, column, direction, isNumeric) {
    const keyed = groups.map((rows) => {
      const text = rows[0].cells[column].textContent.trim();
      return { rows, text, number: numberIn(text) };
    });
    const byNumber = (isNumeric && keyed.some((one) => !Number.isNaN(one.number))) || keyed.every((one) => !Number.isNaN(one.number));
    const lacks = (one) => (byNumber ? Number.isNaN(one.number) : !one.text);
    const order = (a, b) => (byNumber ? a.number - b.number || 0 : collator.compare(a.text, b.text));
    return keyed.sort((a, b) => lacks(a) - lacks(b) || direction * order(a, b)).map((one) => one.rows);
  }

  all("table.data").forEach((table) => {
    const groups = groupsOf(table);
    if (groups.length < 2) return;
    const holder = table.closest("[id]");
    const name = `sort.${holder.id}${"_".repeat(all("table.data", holder).indexOf(table))}`;
    const heads = [...table.tHead.rows[0].cells];
    // The state is the column's number from 1, negative for descending. A third click forgets it.
    heads.forEach((head, column) => {
      const next = () => ({ [column + 1]: -column - 1, [-column - 1]: null })[State.get(name)];
      const onclick = () => State.set({ [name]: next() === undefined ? column + 1 : next() });
      head.append(element("button", { type: "button", title: say("sortBy"), onclick }, ...head.childNodes));
    });
    let shown = 0;
    State.watch(() => {
      const wanted = Number(State.get(name));
      if (Object.is(wanted, shown)) return;
      shown = wanted;
      const head = heads[Math.abs(wanted) - 1];
      heads.forEach((one) => one.removeAttribute("aria-sort"));
      head?.setAttribute("aria-sort", wanted > 0 ? "ascending" : "descending");
      const order = head ? sorted(groups, head.cellIndex, Math.sign(wanted), head.matches(".number")) : groups;
      table.tBodies[0].append(...order.flat());
    });
  });

  for (const box of all(".scroll")) {
    const hint = element("p", { className: "scrolls" }, say("scrolls"));
    const measure = () => (hint.hidden = !box.classList.toggle("overflows", box.scrollWidth > box.clientWidth + 2));
    box.before(hint);
    // Once before the page scrolls to a link's target, which the hints would otherwise push away.
    measure();
    new ResizeObserver(() => requestAnimationFrame(measure)).observe(box);
  }
}
