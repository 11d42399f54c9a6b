// What both reports are made of. Text reaches the page only through `el`, as text nodes.

/** Characters that hide or reorder text are spelled out, as they are in a terminal. */
const HIDDEN = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;
const visible = (text) => text.replace(HIDDEN, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);

/** Whether the copy for paper is being made, in which nothing is folded. */
let printing = false;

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
    for (const item of items.slice(shown, shown + count)) parent.append(render(item));
    shown += count;
    const left = items.length - shown;
    button.hidden = left <= 0;
    button.textContent = left > 500 ? `Show 500 more of ${number(left)}` : `Show ${number(left)} more`;
  }
  parent.replaceChildren();
  // A button for the last two would take more room than they do.
  add(printing || items.length <= first + 2 ? items.length : first);
  return button;
}

/** A button that gives way to what `unfold` returns. */
function fold(caption, unfold) {
  if (printing) return unfold();
  const onclick = () => {
    const content = el("span.unfolded", { tabIndex: -1 }, unfold());
    button.replaceWith(content);
    content.focus({ preventScroll: true });
  };
  const button = el("button.fold", { onclick }, caption);
  return button;
}

/** The first `shown` of `items`, and a button for the others. */
function some(items, shown, render) {
  const spaced = (part) => part.map((item) => [render(item), " "]);
  if (items.length <= shown + 1) return spaced(items);
  return [spaced(items.slice(0, shown)), fold(`and ${number(items.length - shown)} more`, () => spaced(items.slice(shown)))];
}

/** Says what a report is about, given a title for each of its origins, and when it was made. */
function provenance(origins, date) {
  const fact = (title, ...content) => el("div", el("dt", title), el("dd", content));
  const named = ([title, { server, source }]) =>
    fact(title, server && el("strong", server), server && source && " from ", source && identifier(source));
  return el("dl.provenance", Object.entries(origins).map(named), fact("Made", date));
}
