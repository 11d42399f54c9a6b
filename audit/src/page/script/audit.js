// The Tools report.

function auditReport(view) {
  const { report, date, notes, overlap_note, problems } = view;
  const { summary } = report;
  const opening = provenance({ "Audit of": report.origin }, date);
  const caveats = notes.map((note) => el("p.note", prose(note)));
  if (report.tools.length === 0) return [opening, caveats];

  const atLeast = (n) => number(n) + (summary.lower_bound ? "+" : "");
  const figure = (caption, tokens, detail) => tile(atLeast(tokens(summary)), caption, {
    tone: "lead",
    detail: summary.listed ? `${number(tokens(summary.listed))} in the ${counted(summary.listed.tools, "tool")} listed` : detail,
  });
  const overlap = overlapSection(report, overlap_note);
  const missing = missingSection(report.missing_descriptions);
  const findings = findingsSection(report.findings, problems);
  const problem = (n, caption, target) => tile(atLeast(n), caption, { tone: n ? "warning" : "compatible", target });
  const tools = report.tools.map((tool, at) => costOf(tool, view.tool_parts[at])).sort((a, b) => b.model - a.model || b.wire - a.wire);
  return [
    opening,
    el(".tiles",
      figure("Tokens for a model", (sizes) => sizes.for_model.tokens, `${percent(summary.for_model.tokens, summary.tokens)} of the list`),
      figure("Tokens on the wire", (sizes) => sizes.tokens, counted(summary.bytes, "byte")),
      tile(atLeast(summary.tools), "Tools"),
      problem(summary.overlapping_pairs, "Overlapping pairs", overlap),
      problem(report.missing_descriptions.length, "Missing descriptions", missing),
      problem(report.findings.length, "Findings", findings)),
    caveats,
    tokensSection(costOf(summary, view.parts), tools, view.metadata_note),
    sizesSection(tools),
    report.answers && answersSection(report.answers),
    overlap,
    missing,
    findings,
    stepsSection(report.steps, view.savings, view.steps_note),
  ];
}

function answersSection({ measured, failed, not_tried }) {
  const unmeasured = [...failed, ...not_tried];
  return section("Answers", measured.length, "What each read-only tool answers to a call with no arguments.",
    measured.length > 0 && table([
      { title: "Tool", key: ({ tool, partial }) => (partial ? `${tool} (first part)` : tool) },
      { title: "Tokens", key: ({ tokens }) => tokens, numeric: true },
      { title: "Bytes", key: ({ bytes }) => bytes, numeric: true },
      { title: "Cut by", text: ({ cut_by }) => cut_by.join(", ") },
    ], measured, { sortBy: 1 }),
    unmeasured.length > 0 && table([
      { title: "Not measured", key: ({ tool }) => tool },
      { title: "Why", key: ({ reason }) => reason, cell: ({ reason }) => prose(reason) },
    ], unmeasured));
}

function overlapSection({ overlap, summary }, note) {
  const score = (title, by) => ({
    title,
    numeric: true,
    key: (pair) => pair[`${by}_score`],
    text: (pair) => pair[`${by}_score`].toFixed(2),
    cell: (pair) => el(pair.fired_on.includes(by) ? "span.fired" : "span.quiet", pair[`${by}_score`].toFixed(2)),
  });
  const unlisted = summary.overlapping_pairs > overlap.length ? ` The strongest ${number(overlap.length)} are listed.` : "";
  return section("Overlap", summary.overlapping_pairs, overlap.length ? `Tools that a model may confuse.${unlisted}` : "No two tools look alike.",
    overlap.length > 0 && table([
      { title: "Tool", key: (pair) => label(pair.a_server, pair.a) },
      { title: "Looks like", key: (pair) => label(pair.b_server, pair.b) },
      score("Name", "name"),
      score("Description", "description"),
      { title: "Shared words", class: "minor.words", text: ({ shared }) => shared.join(" "), cell: ({ shared }) => some(shared, 8, String) },
    ], overlap),
    el("p.method", note));
}

function missingSection(missing) {
  const rows = [...Map.groupBy(missing, (one) => label(one.server, one.tool))];
  const name = ({ param }) => param ?? "the tool itself";
  const chip = (one) => el(one.param === null ? "span.chip.warning" : "code.chip", name(one));
  return section("Missing descriptions", missing.length,
    rows.length ? "What a model must guess at." : "Every tool and parameter has a description.",
    rows.length > 0 && table([
      { title: "Tool", key: ([tool]) => tool },
      { title: "Missing", key: ([, all]) => all.length, numeric: true },
      { title: "Where", text: ([, all]) => all.map(name).join(" "), cell: ([, all]) => some(all, 20, chip) },
    ], rows, { sortBy: 1 }));
}

function findingsSection(findings, problems) {
  const place = (finding) => el("li",
    el(".place", identifier(label(finding.server, finding.tool)), el("span.quiet", finding.tool && finding.field && " › ", identifier(finding.field))),
    el("p", prose(finding.message)));
  const rules = [...Map.groupBy(findings, (finding) => finding.rule)].map(([rule, all]) => {
    const places = el("ul.places");
    return el("details.rule", { open: printing },
      el("summary",
        el(".title", el("span.name", rule), el("span.count", number(all.length)), [...new Set(all.flatMap((finding) => finding.clients))].map((client) => el("span.chip", client))),
        el("p", prose(problems[rule]), " ", el("span.quiet", prose(all[0].fix)))),
      places, paged(places, all, place, 10));
  });
  return section("Findings", findings.length, findings.length ? "What clients refuse, and what wastes tokens." : "No rule found anything.", rules);
}
