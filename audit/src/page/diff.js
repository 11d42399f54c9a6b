// The Breaking changes report.

const WITHDRAWN = "output_guarantee_withdrawn";

function diffReport({ report, examples, verdict, fails }) {
  const { summary, rename_hints: hints } = report;
  const changes = report.changes.map((one, at) => ({ ...one, example: examples[at] }));
  const list = (title, intro, belongs, among = changes.filter((one) => !one.allowed)) => {
    const found = among.filter(belongs);
    const items = el("ul.changes");
    return found.length > 0 && section(title, found.length, intro, items, paged(items, found, change, 25));
  };
  const breaking = list("Breaking changes", "Calls that worked may now fail. A validator confirmed each example against both schemas.",
    (one) => one.class === "breaking");
  const withdrawn = list("Withdrawn output guarantees", "Results may lack what they used to promise.", (one) => one.kind === WITHDRAWN);
  const warnings = list("Warnings", "Calls still go through, but may mean something else.",
    (one) => one.class === "warning" && one.kind !== WITHDRAWN);
  const compatible = list("Compatible changes", null, (one) => one.class === "compatible");
  const allowed = list("Allowed changes", "Accepted with --allow, and left out of the counts.", (one) => one.allowed, changes);
  const renames = hints.length > 0 && section("Possible renames", hints.length, "A guess from names and input schemas. Each removal still breaks.", table([
    { title: "Removed", key: (hint) => hint.from },
    { title: "Added", key: (hint) => hint.to },
    { title: "Name score", key: (hint) => hint.score, cell: (hint) => hint.score.toFixed(2), numeric: true },
  ], hints));
  const count = (n, caption, tone, target) => tile(number(n), caption, { tone: n ? tone : "plain", target });
  return [
    el(".tiles",
      growth("Tokens", "lead", summary, (side) => side.tokens),
      growth("Tools", "plain", summary, (side) => side.tools),
      count(summary.breaking, "Breaking", "breaking", breaking),
      count(summary.warnings, "Warnings", "warning", withdrawn || warnings),
      count(summary.compatible, "Compatible", "compatible", compatible)),
    // With breaking changes, the tiles have said it.
    (!fails || summary.lockstep) && el(`p.verdict.${fails ? "breaking" : "compatible"}`, verdict),
    report.notes.map((note) => el("p.note", prose(note))),
    breaking, renames, withdrawn, warnings, compatible, allowed,
  ];
}

function growth(caption, tone, { old, new: now }, count) {
  const by = count(now) - count(old);
  const shown = (side) => number(count(side)) + (side.lower_bound ? "+" : "");
  const value = old.lower_bound || now.lower_bound ? "unknown" : (by > 0 ? "+" : by < 0 ? "−" : "±") + number(Math.abs(by));
  return tile(value, caption, { tone, detail: `${shown(old)} → ${shown(now)}` });
}

function change(one) {
  const isSelfEvident = /^(tool_|(parameter_)?description_changed|parameter_added|no_longer_required)/.test(one.kind);
  return el("li",
    el(".place", el("strong", identifier(one.tool)), one.tool && one.field && el("span.quiet", " › "), identifier(one.field)),
    el(`span.chip.${one.class}`, one.kind.replaceAll("_", " ")),
    !isSelfEvident && el("p", prose(one.message)),
    one.old !== undefined && el("blockquote", rewording(one.old, one.new)),
    one.example && example(one.example));
}

function example(json) {
  const shown = json.length > 2000 ? `${json.slice(0, 2000)}…` : json;
  const copy = el("button", "Copy");
  copy.onclick = async () => {
    await navigator.clipboard.writeText(json);
    copy.textContent = "Copied";
  };
  return el(".example", el("span.caption", "Accepted before, rejected now"), navigator.clipboard && copy,
    el("pre", shown.split(/(?<=,)/).map((piece) => [piece, el("wbr")])));
}

/** The new text, with the words that went and came marked, by longest common subsequence. */
function rewording(before, after) {
  const [a, b] = [before, after].map((text) => text.match(/(?:\w+|\S)\s*/gu) ?? []);
  if (a.length * b.length > 4e6) return [el("del", before), " ", el("ins", after)];
  const same = (i, j) => a[i].trimEnd() === b[j].trimEnd();
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i][j] = same(i, j) ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const runs = [];
  const add = (tag, word) => (runs.at(-1)?.tag === tag ? (runs.at(-1).text += word) : runs.push({ tag, text: word }));
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (i < a.length && j < b.length && same(i, j)) {
      add("span", b[j++]);
      i++;
    } else if (j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1])) add("del", a[i++]);
    else add("ins", b[j++]);
  }
  return runs.map(({ tag, text }) => [el(tag, text.trimEnd()), text.slice(text.trimEnd().length)]);
}

