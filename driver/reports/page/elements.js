// Elements and numbers. Strings only ever become text nodes, so a user's text cannot be markup.

function fill(element, parts) {
  for (const part of parts.flat(Infinity)) {
    if (part === null || part === undefined || part === false) continue;
    if (part instanceof Node || typeof part !== "object") element.append(part);
    else
      for (const [name, value] of Object.entries(part))
        if (typeof value === "function") element.addEventListener(name, value);
        else if (name === "style") Object.assign(element.style, value);
        else if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  return element;
}

/** h("td.number", {title: "..."}, children...). An attribute that is a function is a listener. */
function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), [{ class: classes.join(" ") || false }, parts]);
}

const svg = (tag, ...parts) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), parts);

function refill(element, ...parts) {
  element.replaceChildren();
  return fill(element, parts);
}

const section = (id, title, ...parts) =>
  h("section", { id, "data-title": title }, h("h2", title), parts);
const hint = (...parts) => h("p.hint", parts);
const code = (text) => h("code", String(text));
const scrolling = (...parts) => h("div.scrolling", { tabindex: 0 }, parts);

/** A list of [label, content]. Entries that are false are left out. */
const facts = (entries) =>
  h(
    "dl",
    entries.filter(Boolean).map(([label, ...parts]) => [h("dt", label), h("dd", parts)]),
  );

function copyable(text) {
  const block = h("pre", text.trimEnd());
  const button = h("button", { click: copy, "aria-live": "polite" }, "Copy");
  async function copy() {
    getSelection().selectAllChildren(block);
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected: press Ctrl+C";
    }
    setTimeout(() => (button.textContent = "Copy"), 3000);
  }
  return h("div.copyable", block, button);
}

const thousands = new Intl.NumberFormat("en-US");
const count = (number) => thousands.format(number);
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Three digits of an error or a distance; whole numbers below a million in full. */
function measure(value) {
  if (value === null || value === undefined) return "–";
  const number = Number(value);
  if (Number.isInteger(number) && number < 1e6) return count(number);
  return number >= 0.01 && number < 1000 ? number.toPrecision(3) : number.toExponential(2);
}

/** "a, b and c", or "a, b and 3 more". */
function inWords(items, most = Infinity) {
  const shown = items.slice(0, most);
  if (items.length > most) shown.push(`${count(items.length - most)} more`);
  return shown.map((item, i) => [i === 0 ? "" : i === shown.length - 1 ? " and " : ", ", item]);
}

const shellWord = (word) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
const commandLine = (words) => words.map(shellWord).join(" ");

const below = (root, path) => (path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
