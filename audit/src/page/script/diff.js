// The Breaking changes report.

const HEADINGS = {
  breaking: ["Breaking changes", "Calls that worked may now fail. A validator confirmed each example against both schemas."],
  withdrawn: ["Withdrawn output guarantees", "Results may lack what they used to promise."],
  warnings: ["Warnings", "Calls still go through, but may mean something else."],
  compatible: ["Compatible changes", null],
  allowed: ["Allowed changes", "Accepted with --allow, and left out of the counts."],
};
const LONGEST_EXAMPLE = 600;

function diffReport({ origin, date, summary, verdict, fails, notes, sections, rename_hints: hints }) {
  const { breaking, withdrawn, warnings, compatible, allowed } = Object.fromEntries(sections.map(({ heading, count, entries }) => {
    const [title, intro] = HEADINGS[heading];
    const items = el("ul.changes");
    return [heading, section(title, count, intro, items, paged(items, entries, entry, 25))];
  }));
  const renames = hints.length > 0 && section("Possible renames", hints.length, "A guess from names and input schemas. Each removal still breaks.", table([
    { title: "Removed", key: (hint) => hint.from },
    { title: "Added", key: (hint) => hint.to },
    { title: "Name score", key: (hint) => hint.score, text: (hint) => hint.score.toFixed(2), numeric: true },
  ], hints));
  const count = (n, caption, tone, target) => tile(number(n), caption, { tone: n ? tone : "plain", target });
  return [
    provenance({ Old: origin.old, New: origin.new }, date),
    el(".tiles",
      growth("Tokens for a model", "lead", summary, (side) => side.model_tokens),
      growth("Tokens on the wire", "lead", summary, (side) => side.tokens),
      growth("Tools", "plain", summary, (side) => side.tools),
      count(summary.breaking, "Breaking", "breaking", breaking),
      count(summary.warnings, "Warnings", "warning", withdrawn ?? warnings),
      count(summary.compatible, "Compatible", "compatible", compatible)),
    // With breaking changes, the tiles have said it.
    (!fails || summary.lockstep) && el(`p.verdict.${fails ? "breaking" : "compatible"}`, verdict),
    notes.map((note) => el("p.note", prose(note))),
    breaking, renames, withdrawn, warnings, compatible, allowed,
  ];
}

function growth(caption, tone, { old, new: now }, count) {
  const by = count(now) - count(old);
  const shown = (side) => number(count(side)) + (side.lower_bound ? "+" : "");
  const value = old.lower_bound || now.lower_bound ? "unknown" : (by > 0 ? "+" : by < 0 ? "−" : "±") + number(Math.abs(by));
  return tile(value, caption, { tone, detail: `${shown(old)} → ${shown(now)}` });
}

/** One change, and everywhere that it was made. */
function entry({ class: tone, kind, message, old, new: now, count, tools, places, members, example, advice }) {
  const isRepeated = count > 1;
  const isOfWholeTools = kind.startsWith("tool_");
  const isSelfEvident = isOfWholeTools || /^(parameter_added|no_longer_required)/.test(kind) || (old !== undefined && kind.endsWith("description_changed"));
  const extent = isOfWholeTools ? counted(count, "tool") : counted(count, "place") + (tools ? ` in ${counted(tools, "tool")}` : "");
  const chips = (title, names, shown) => el(".at", title && el("span.quiet", `${title} `), some(names, shown, (name) => el("span.chip", identifier(name))));
  return el("li",
    el(".place", el("strong", isRepeated ? extent : identifier(places[0]))),
    el(`span.chip.${tone}`, kind.replaceAll("_", " ")),
    !isSelfEvident && el("p", prose(message)),
    old !== undefined && el("blockquote", rewording(old, now)),
    members.length > 0 && chips("Members", members, 20),
    isRepeated && (isOfWholeTools ? chips(null, places, 100) : chips("At", places, 3)),
    example && rejectedCall(example.json, isRepeated && example.tool),
    advice && el("p", prose(advice)));
}

function rejectedCall(json, tool) {
  const copy = el("button.link", "Copy");
  copy.onclick = async () => {
    await navigator.clipboard.writeText(json);
    copy.textContent = "Copied";
  };
  const breakable = (text) => text.split(/(?<=,)/).map((piece) => [piece, el("wbr")]);
  const rest = json.slice(LONGEST_EXAMPLE);
  // An example that exceeds a huge `maxLength` would fill hundreds of sheets.
  const more = `… ${counted(rest.length, "more character")}`;
  return el(".example", el("span.caption", "Accepted before, rejected now", tool && [" by ", identifier(tool)]), navigator.clipboard && copy,
    el("pre", breakable(json.slice(0, LONGEST_EXAMPLE)), rest && (printing && rest.length > 5000 ? more : fold(more, () => rest))));
}
