// All that the reader has chosen, as text by name. It lives after the address's "#", and everything
// on the page is drawn from it, so Back, a reload and a shared link all show the same.
const State = (() => {
  const PAUSE = 250; // Browsers refuse to change the address many times a second.
  const hasAddress = location.protocol !== "about:"; // A notebook's frame has none.
  const views = [];
  let values = new URLSearchParams();
  let waiting = null;
  let unsaved = false;

  function address() {
    const onlyPlace = [...values.keys()].join() === "at";
    const text = onlyPlace ? encodeURIComponent(values.get("at")) : values.toString();
    return location.href.split("#")[0] + (text ? `#${text}` : "");
  }

  function save() {
    if (unsaved && hasAddress) history.replaceState(null, "", address());
    unsaved = false;
  }

  function saveSoon() {
    unsaved = true;
    if (waiting) return;
    save();
    waiting = setTimeout(() => {
      waiting = null;
      if (unsaved) saveSoon();
    }, PAUSE);
  }

  function change(changes) {
    Object.entries(changes).forEach(([name, value]) => (value === null ? values.delete(name) : values.set(name, value)));
    views.forEach((view) => view());
  }

  return {
    get: (name) => values.get(name),
    watch: (view) => views.push(view),
    save,
    // A value of null forgets a name.
    set(changes) {
      change(changes);
      saveSoon();
    },
    // The same, as a step that Back undoes.
    go(changes) {
      save();
      change(changes);
      if (hasAddress && address() !== location.href) history.pushState(null, "", address());
    },
    load() {
      const text = location.hash.slice(1);
      values = new URLSearchParams(text && !text.includes("=") ? `at=${text}` : text);
      unsaved = false;
      change({});
    },
  };
})();

// A text field that shows part of the state. It is left alone while it is being typed in.
function boundField(id, typed) {
  const input = byId(id);
  let isTyping = false;
  input.addEventListener("input", () => {
    isTyping = true;
    typed(input.value);
    isTyping = false;
  });
  return (text, problem = "", isMild = false) => {
    if (!isTyping) input.value = text;
    input.setAttribute("aria-invalid", Boolean(problem) && !isMild);
    Object.assign(byId(`${id}-problem`), { textContent: problem, className: isMild ? "problem mild" : "problem" });
  };
}
