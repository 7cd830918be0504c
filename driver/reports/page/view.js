// What the reader has changed on the page: kept for Back, and set aside for printing.

/** Sorting, filters and open cards. The browser keeps it with each entry of its history. */
const view = history.state ?? {};

function remember(changes) {
  history.replaceState(Object.assign(view, changes), "");
}

function watchView() {
  addEventListener("hashchange", () => remember({}));
  addEventListener("click", ({ target }) => target.closest("a") && remember({ scrollY }));
  const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  if (cameBack && "scrollY" in view) scrollTo(0, view.scrollY);
  else document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

const unfolders = new WeakMap();

/** Before printing, `unfold()` shows all that the element holds. It may return what undoes that. */
function onPaper(element, unfold) {
  unfolders.set(element, unfold);
  element.classList.add("folded");
  return element;
}

function watchPrinting() {
  const undo = new Map();
  addEventListener("beforeprint", () => {
    // Unfolding one part brings others to light.
    const waiting = () => [...document.querySelectorAll(".folded")].filter((e) => !undo.has(e));
    for (let parts; (parts = waiting()).length > 0;)
      for (const part of parts) undo.set(part, unfolders.get(part)());
  });
  addEventListener("afterprint", () => {
    for (const refold of undo.values()) refold?.();
    undo.clear();
  });
}

/** The body is made when it is first opened, so that thousands of these cost little. */
function foldable(heading, makeBody, open, printsOpen = true) {
  const summary = h("summary", heading);
  const details = h("details.card", summary);
  const key = `card ${summary.textContent}`;
  const complete = () => details.children.length > 1 || fill(details, [makeBody()]);
  summary.addEventListener("click", () => remember({ [key]: !details.open }));
  details.addEventListener("toggle", complete);
  details.open = view[key] ?? open;
  if (details.open) complete();
  if (!printsOpen) return details;
  return onPaper(details, () => {
    const wasOpen = details.open;
    complete();
    details.open = true;
    return () => (details.open = wasOpen);
  });
}

/** A button that gives way to what it stands for. */
function moreButton(text, makeRest) {
  const unfold = () => button.replaceWith(h("div", makeRest()));
  const button = h("button.more", { click: unfold }, text);
  return onPaper(button, unfold);
}
