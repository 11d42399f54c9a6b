// What both reports are made of. Text reaches the page only through `el`, as text nodes.

/** Characters that hide or reorder text are spelled out, as they are in a terminal. */
const HIDDEN = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;
const visible = (text) => text.replace(HIDDEN, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);

/** An element from `tag.class.class`, optional properties, and children. Falsy children are skipped. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  if (classes.length) node.className = classes.join(" ");
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  for (const child of children.flat(Infinity)) {
    if (child) node.append(typeof child === "string" ? visible(child) : child);
  }
  return node;
}

const number = (n) => n.toLocaleString("en-US");
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const percent = (part, whole) => `${Math.round((100 * part) / (whole || 1))}%`;
const label = (server, name) => (server ? `${server}/${name}` : name);

/** A sentence in which `backticks` mark code. */
function prose(text) {
  const pieces = text.split("`");
  return pieces.length % 2 ? pieces.map((piece, at) => (at % 2 ? el("code", piece) : piece)) : text;
}

/** A name that wraps after its separators before it wraps anywhere else. */
function identifier(text) {
  const pieces = text.length > 500 ? [text] : text.split(/(?<=[_./])/);
  return el("span.name", pieces.map((piece) => [piece, el("wbr")]));
}

/** A headline number. With `target`, it scrolls to that section. */
function tile(value, caption, { tone = "plain", target, detail } = {}) {
  const onclick = () => target.scrollIntoView({ behavior: "smooth" });
  return el(`${target ? "button" : "div"}.tile.${tone}`, target ? { onclick } : {},
    el("span.caption", caption), el("strong", value), detail && el("span.detail", detail));
}

function section(title, count, intro, ...content) {
  return el("section.card",
    el("header", el("h2", title, count !== null && el("span.count", number(count))), intro && el("p", prose(intro))),
    content);
}

/** Fills `parent` with the first `first` items, and returns the button that adds more. */
function paged(parent, items, render, first) {
  const button = el("button.more", { onclick: () => add(500) });
  let shown = 0;
  function add(count) {
    parent.append(...items.slice(shown, shown + count).map(render));
    shown += count;
    const left = items.length - shown;
    button.hidden = left <= 0;
    button.textContent = left > 500 ? `Show 500 more of ${number(left)}` : `Show ${number(left)} more`;
  }
  parent.replaceChildren();
  // A button for the last two would take more room than they do.
  add(items.length <= first + 2 ? items.length : first);
  return button;
}

/**
 * A table that sorts by any column with a `key`, and filters by its text columns.
 * A column has a `title`, and a `key` or a `cell` function of the row, or both.
 */
function table(columns, rows, { sortBy = null, first = 10 } = {}) {
  const body = el("tbody");
  const foot = el(".foot");
  const filter = el("input.filter", { type: "search", placeholder: "Filter", ariaLabel: "Filter rows", oninput: fill });
  const cellClass = (column) => (column.numeric ? ".numeric" : "") + (column.class ? `.${column.class}` : "");
  const heads = columns.map((column) => el(`th${cellClass(column)}`, { scope: "col" },
    column.key ? el("button", { onclick: () => sort(column) }, column.title) : column.title));
  let sorted = columns[sortBy];
  let descending = true;

  function sort(column) {
    descending = column === sorted ? !descending : Boolean(column.numeric);
    sorted = column;
    fill();
  }
  function fill() {
    const wanted = filter.value.trim().toLowerCase();
    const texts = columns.filter((column) => column.key && !column.numeric);
    const kept = rows.filter((row) => texts.some((column) => column.key(row).toLowerCase().includes(wanted)));
    if (sorted) {
      const order = sorted.numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
      kept.sort((a, b) => (descending ? -1 : 1) * order(sorted.key(a), sorted.key(b)));
    }
    heads.forEach((head, at) => (head.ariaSort = columns[at] !== sorted ? null : descending ? "descending" : "ascending"));
    const cell = (column, row) => column.cell?.(row) ?? (column.numeric ? number(column.key(row)) : identifier(column.key(row)));
    const line = (row) => el("tr", columns.map((column) => el(`td${cellClass(column)}`, cell(column, row))));
    foot.replaceChildren(paged(body, kept, line, first), kept.length ? "" : el("p.empty", "No row matches."));
  }
  fill();
  return [rows.length > first + 2 && filter, el(".scroll", el("table", el("thead", el("tr", heads)), body)), foot];
}

