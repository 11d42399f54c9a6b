// The Tools report.

const PARTS = [
  { id: "description", title: "Descriptions", tokens: (sizes) => sizes.description.tokens },
  { id: "input", title: "Input schemas", tokens: (sizes) => sizes.input_schema.tokens },
  { id: "output", title: "Output schemas", tokens: (sizes) => sizes.output_schema.tokens },
  {
    id: "other",
    title: "Names and metadata",
    tokens: (sizes) => Math.max(0, PARTS.slice(0, 3).reduce((left, part) => left - part.tokens(sizes), sizes.tokens)),
  },
];

function auditReport({ report, notes, overlap_note, problems }) {
  const { summary } = report;
  const atLeast = (n) => number(n) + (summary.lower_bound ? "+" : "");
  const overlap = overlapSection(report, overlap_note);
  const missing = missingSection(report.missing_descriptions);
  const findings = findingsSection(report.findings, problems);
  const problem = (n, caption, target) => tile(atLeast(n), caption, { tone: n ? "warning" : "compatible", target });
  return [
    el(".tiles",
      tile(atLeast(summary.tokens), "Tokens", {
        tone: "lead",
        detail: `${number(summary.chars)} characters, ${number(summary.bytes)} bytes`,
      }),
      tile(atLeast(summary.tools), "Tools"),
      problem(summary.overlapping_pairs, "Overlapping pairs", overlap),
      problem(report.missing_descriptions.length, "Missing descriptions", missing),
      problem(report.findings.length, "Findings", findings)),
    notes.map((note) => el("p.note", prose(note))),
    report.tools.length > 0 && [tokensSection(report), sizesSection(report.tools)],
    overlap,
    missing,
    findings,
  ];
}

/** One segment for each part of `sizes`, to be laid out along a row or a column. */
function segments(sizes) {
  return PARTS.filter((part) => part.tokens(sizes) > 0).map((part) =>
    el(`i.${part.id}`, { style: `flex-grow:${part.tokens(sizes)}` }));
}

function tokensSection({ summary, tools }) {
  const legend = PARTS.map((part) => el("li",
    el("span.caption", el(`i.swatch.${part.id}`), part.title),
    el("strong", percent(part.tokens(summary), summary.tokens)),
    el("span.detail", counted(part.tokens(summary), "token"))));
  return section("Where the tokens go", null, "Every definition in full, as `tools/list` serves it.",
    el(".body", el(".bar.whole", { ariaHidden: "true" }, segments(summary)), el("ul.legend", legend),
      tools.length > 1 && skyline(tools, summary)));
}

/** A column for each tool, the largest first. */
function skyline(tools, summary) {
  const sorted = tools.toSorted((a, b) => b.tokens - a.tokens);
  let [half, sum] = [0, 0];
  while (2 * sum < summary.tokens) sum += sorted[half++].tokens;
  const resting = `Half of the tokens are in ${half === 1 ? "the largest" : `the ${number(half)} largest`} of ${counted(tools.length, "tool")}.`;
  const caption = el("figcaption", resting);
  const shown = sorted.slice(0, 200);
  const columns = shown.map((tool) => {
    const onpointerenter = () => caption.replaceChildren(
      identifier(label(tool.server, tool.name)), `: ${counted(tool.tokens, "token")}, ${percent(tool.tokens, summary.tokens)} of all`);
    return el(".slot", { onpointerenter }, el(".stack", { style: `height:${(100 * tool.tokens) / sorted[0].tokens}%` }, segments(tool)));
  });
  const density = shown.length > 40 ? "dense" : "sparse";
  return el("figure",
    el(".plot", el(".axis", el("span", number(sorted[0].tokens)), el("span", number(Math.round(sorted[0].tokens / 2))), el("span", "0")),
      el(`.skyline.${density}`, {
        role: "img",
        ariaLabel: `Tokens of the ${shown.length} largest tools. The next table has the numbers.`,
        onpointerleave: () => caption.replaceChildren(resting),
      }, columns)),
    caption);
}

function sizesSection(tools) {
  const largest = tools.reduce((most, tool) => Math.max(most, tool.tokens), 0);
  const part = (title, at) => ({ title, key: PARTS[at].tokens, numeric: true, class: "minor" });
  return section("Tool sizes", tools.length, null, table([
    { title: "Tool", key: (tool) => label(tool.server, tool.name) },
    { title: "Tokens", key: (tool) => tool.tokens, numeric: true },
    { title: "", class: "chart", cell: (tool) => el(".bar", { style: `width:${(100 * tool.tokens) / largest}%` }, segments(tool)) },
    part("Description", 0),
    part("Input", 1),
    part("Output", 2),
    { title: "Characters", key: (tool) => tool.chars, numeric: true, class: "minor" },
  ], tools, { sortBy: 1 }));
}

function overlapSection({ overlap, summary }, note) {
  const score = (title, by) => ({
    title,
    numeric: true,
    key: (pair) => pair[`${by}_score`],
    cell: (pair) => el(pair.fired_on.includes(by) ? "span.fired" : "span.quiet", pair[`${by}_score`].toFixed(2)),
  });
  const unlisted = summary.overlapping_pairs > overlap.length ? ` The strongest ${number(overlap.length)} are listed.` : "";
  return section("Overlap", summary.overlapping_pairs, overlap.length ? `Tools that a model may confuse.${unlisted}` : "No two tools look alike.",
    overlap.length > 0 && table([
      { title: "Tool", key: (pair) => label(pair.a_server, pair.a) },
      { title: "Looks like", key: (pair) => label(pair.b_server, pair.b) },
      score("Name", "name"),
      score("Description", "description"),
      { title: "Shared words", class: "minor.words", cell: ({ shared }) => shared.slice(0, 8).join(" ") + (shared.length > 8 ? " …" : "") },
    ], overlap),
    el("p.method", note));
}

function missingSection(missing) {
  const rows = [...Map.groupBy(missing, (one) => label(one.server, one.tool))];
  const chips = ([, all]) => [
    all.slice(0, 40).map(({ param }) => el(param === null ? "span.chip.warning" : "code.chip", param ?? "the tool itself")),
    all.length > 40 && `and ${number(all.length - 40)} more`,
  ];
  return section("Missing descriptions", missing.length,
    rows.length ? "What a model must guess at." : "Every tool and parameter has a description.",
    rows.length > 0 && table([
      { title: "Tool", key: ([tool]) => tool },
      { title: "Missing", key: ([, all]) => all.length, numeric: true },
      { title: "Where", cell: chips },
    ], rows, { sortBy: 1 }));
}

function findingsSection(findings, problems) {
  const place = (finding) => el("li",
    el(".place", identifier(label(finding.server, finding.tool)), el("span.quiet", finding.tool && finding.field && " › ", identifier(finding.field))),
    el("p", prose(finding.message)));
  const rules = [...Map.groupBy(findings, (finding) => finding.rule)].map(([rule, all]) => {
    const places = el("ul.places");
    return el("details.rule",
      el("summary",
        el(".title", el("span.name", rule), el("span.count", number(all.length)), all[0].clients.map((client) => el("span.chip", client))),
        el("p", prose(problems[rule]), " ", el("span.quiet", prose(all[0].fix)))),
      places, paged(places, all, place, 10));
  });
  return section("Findings", findings.length, findings.length ? "What clients refuse, and what wastes tokens." : "No rule found anything.", rules);
}

