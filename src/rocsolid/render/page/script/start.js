// Show the state that the address holds, now and whenever the browser goes to another.
document.documentElement.classList.add("live");
State.load();
Links.markChapter();
// After Back or a reload the browser puts the page where it was, and may refill the fields.
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") Links.scroll();
addEventListener("pageshow", () => State.set({}));
addEventListener("popstate", State.load);
addEventListener("beforeunload", State.save);
