// A table that sorts and filters.

/**
 * A column has a `title`, and these functions of a row, each optional: the `key` that sorts it,
 * the `text` that the filter reads, which is otherwise the key as it is shown, and the `cell`.
 */
function table(columns, rows, { sortBy = null, first = 10 } = {}) {
  const body = el("tbody");
  const foot = el(".foot");
  const filter = el("input.filter", { type: "search", placeholder: "Filter", ariaLabel: "Filter rows", oninput: fill });
  const cellClass = (column) => (column.numeric ? ".numeric" : "") + (column.class ? `.${column.class}` : "");
  const heads = columns.map((column) => el(`th${cellClass(column)}`, { scope: "col", title: column.hint ?? "" },
    column.key ? el("button", { onclick: () => sort(column) }, column.title) : column.title));
  const text = (column, row) => column.text?.(row) ?? (column.numeric ? number(column.key(row)) : column.key?.(row) ?? "");
  const cell = (column, row) => column.cell?.(row) ?? (column.numeric ? text(column, row) : identifier(text(column, row)));
  const line = (row) => el("tr", columns.map((column) => el(`td${cellClass(column)}`, cell(column, row))));
  let sorted = columns[sortBy];
  let descending = true;
  let texts;

  function sort(column) {
    descending = column === sorted ? !descending : Boolean(column.numeric);
    sorted = column;
    fill();
  }
  /** The rows that have every word of the filter. */
  function matching() {
    const words = filter.value.toLowerCase().match(/\S+/g);
    if (!words) return [...rows];
    texts ??= rows.map((row) => visible(columns.map((column) => text(column, row)).join(" ")).toLowerCase());
    return rows.filter((_, at) => words.every((word) => texts[at].includes(word)));
  }
  function fill() {
    const kept = matching();
    if (sorted) {
      const order = sorted.numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
      kept.sort((a, b) => (descending ? -1 : 1) * order(sorted.key(a), sorted.key(b)));
    }
    heads.forEach((head, at) => (head.ariaSort = columns[at] !== sorted ? null : descending ? "descending" : "ascending"));
    foot.replaceChildren(paged(body, kept, line, first), kept.length ? "" : el("p.empty", "No row matches."));
  }
  fill();
  return [!printing && rows.length > first + 2 && filter, el(".scroll", el("table", el("thead", el("tr", heads)), body)), foot];
}
