// Links within the page. Where they lead is part of the state, so following one loses nothing.
const Links = (() => {
  const target = () => byId(State.get("at") ?? "");

  function scroll() {
    // First the row, which may be far down a table that scrolls.
    target()?.querySelector("tr.linked")?.scrollIntoView({ block: "center" });
    target()?.scrollIntoView({ block: target().matches(".cell-rows") ? "nearest" : "start" });
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (link.matches(".matrix .linked")) return State.set({ at: null });
    State.go({ at: link.getAttribute("href").slice(1), row: link.dataset.row || null });
    scroll();
    // The keyboard goes on from there, as after any link.
    if (!link.matches(".matrix a")) setAttributes(target(), { tabindex: -1 }).focus({ preventScroll: true });
  });

  State.watch(() => {
    all(".linked").forEach((old) => old.classList.remove("linked"));
    if (!target()?.matches(".card, .cell-rows")) return;
    const isNamed = ({ textContent }) => [textContent, textContent.replace(/ ?[(（].*/, "")].includes(State.get("row"));
    const rows = all(".data tbody tr", target()).filter((row) => isNamed(row.cells[0]));
    const cells = all(".matrix a").filter((link) => link.getAttribute("href") === `#${target().id}`);
    [target(), ...rows, ...cells].forEach((one) => one.classList.add("linked"));
  });

  // The contents mark the chapter that is being read.
  const contents = all("nav a");
  function markChapter() {
    const isReached = (link) => byId(link.getAttribute("href").slice(1)).getBoundingClientRect().top < innerHeight / 3;
    const isAtEnd = scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
    const current = isAtEnd ? contents.at(-1) : contents.findLast(isReached) ?? contents[0];
    if (current.hasAttribute("aria-current")) return;
    contents.forEach((link) => link.removeAttribute("aria-current"));
    current.setAttribute("aria-current", "true");
    current.parentNode.scrollLeft = current.offsetLeft - 60;
  }
  addEventListener("scroll", markChapter, { passive: true });

  return { scroll, markChapter };
})();
