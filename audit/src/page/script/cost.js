// The sections of the Tools report that are about tokens.

/** The first three add up to the tokens for a model, and all five to those on the wire. */
const PARTS = [
  { id: "description", title: "Tool descriptions", column: "Descr." },
  { id: "parameters", title: "Parameter descriptions", column: "Params" },
  { id: "input", title: "Names and input schemas", column: "Schema" },
  { id: "output", title: "Output schemas", column: "Output" },
  { id: "other", title: "Metadata", column: "Meta" },
];
const FOR_A_MODEL = 3;

/** The tokens of one tool, or of all of them. */
function costOf({ server, name, for_model, tokens }, parts) {
  return { name: label(server, name), model: for_model.tokens, wire: tokens, parts };
}

const partsOf = (cost) => PARTS.map((part, at) => ({ ...part, tokens: cost.parts[at] }));
const modelParts = (cost) => partsOf(cost).slice(0, FOR_A_MODEL);

/** One segment for each of `parts`, to be laid out along a row or a column. */
function segments(parts) {
  return parts.filter((part) => part.tokens > 0).map((part) => el(`i.${part.id}`, { style: `flex-grow:${part.tokens}` }));
}

function tokensSection(all, tools, metadataNote) {
  const whole = (title, tokens, parts) => [
    el("h3.whole-title", title),
    el(".bar.whole", { ariaHidden: "true" }, segments(parts)),
    el("ul.legend", parts.map((part) => el("li",
      el("span.caption", el(`i.swatch.${part.id}`), part.title),
      el("strong", percent(part.tokens, tokens)),
      el("span.detail", counted(part.tokens, "token"))))),
  ];
  const onTheWire = [{ id: "model", title: "For a model", tokens: all.model }, ...partsOf(all).slice(FOR_A_MODEL)];
  return section("Where the tokens go", null, "Output schemas and metadata, such as icons and annotations, stop at the client.",
    el(".body",
      whole("For a model", all.model, modelParts(all)),
      whole("On the wire", all.wire, onTheWire),
      metadataNote && el("p.detail", metadataNote),
      tools.length > 1 && skyline(tools, all)));
}

/** A column for each of `tools`, which come largest first. */
function skyline(tools, all) {
  let [half, sum] = [0, 0];
  while (2 * sum < all.model) sum += tools[half++].model;
  const resting = `Half of a model's tokens are in ${half === 1 ? "the largest" : `the ${number(half)} largest`} of ${counted(tools.length, "tool")}.`;
  const caption = el("figcaption", resting);
  const shown = tools.slice(0, 200);
  const top = tools[0].model;
  const columns = shown.map((tool) => {
    const onpointerenter = () => caption.replaceChildren(
      identifier(tool.name), `: ${counted(tool.model, "token")} for a model, ${percent(tool.model, all.model)} of all`);
    return el(".slot", { onpointerenter }, el(".stack", { style: `height:${(100 * tool.model) / top}%` }, segments(modelParts(tool))));
  });
  const density = shown.length > 40 ? "dense" : "sparse";
  return el("figure",
    el(".plot", el(".axis", el("span", number(top)), el("span", number(Math.round(top / 2))), el("span", "0")),
      el(`.skyline.${density}`, {
        role: "img",
        ariaLabel: `Tokens for a model of the ${shown.length} largest tools. The next table has the numbers.`,
        onpointerleave: () => caption.replaceChildren(resting),
      }, columns)),
    caption);
}

function sizesSection(tools) {
  const parts = PARTS.map((part, at) => ({ title: part.column, hint: part.title, key: (tool) => tool.parts[at], numeric: true, class: "minor" }));
  const bar = (tool) => el(".bar", { style: `width:${(100 * tool.model) / tools[0].model}%` }, segments(modelParts(tool)));
  return section("Tool sizes", tools.length, null, table([
    { title: "Tool", key: (tool) => tool.name },
    { title: "", class: "chart", cell: bar },
    { title: "Model", hint: "For a model: Descr. + Params + Schema", key: (tool) => tool.model, numeric: true },
    ...parts,
    { title: "Wire", hint: "On the wire: Model + Output + Meta", key: (tool) => tool.wire, numeric: true },
  ], tools, { sortBy: 2 }));
}

function stepsSection(steps, savings, note) {
  const step = ({ action, how }, at) => el("li", el("p", prose(action)), el("strong", savings[at]), el("p.quiet", prose(how)));
  return section("What would save most", null, note, steps.length > 0 && el("ol.steps", steps.map(step)));
}
