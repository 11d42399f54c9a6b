// Tool lists with one thing changed in each. Whether a client rejects one is for the client to say.

const VALUES = [null, true, 1, -1.5, "", "yes", "string", [], ["a"], [null], {}, { a: 1 }];

/** A copy of `value` with `replacement` at `path`. `undefined` leaves the member out. */
function replace(value, path, replacement) {
  const copy = structuredClone(value);
  const keys = path.split(".");
  keys.slice(0, -1).reduce((inner, key) => inner[key], copy)[keys.at(-1)] = replacement;
  return copy;
}

const schema = (field) => ({ type: "object", properties: { f: field }, required: [] });
export const TOOL = {
  inputSchema: schema({ type: "string" }),
  outputSchema: schema({ type: "string" }),
  annotations: {},
  execution: {},
  icons: [{ src: "data:," }],
};

const members = `title description inputSchema inputSchema.type inputSchema.$schema
  inputSchema.properties inputSchema.properties.f inputSchema.required outputSchema outputSchema.type
  outputSchema.$schema outputSchema.properties outputSchema.properties.f outputSchema.required
  annotations annotations.title annotations.readOnlyHint annotations.openWorldHint icons icons.0
  icons.0.src icons.0.mimeType icons.0.sizes icons.0.theme execution execution.taskSupport _meta other`
  .split(/\s+/)
  .flatMap((path) => VALUES.map((value) => replace(TOOL, path, value)));

const returning = (field, more) => ({ ...TOOL, outputSchema: { ...schema(field), ...more } });
const taking = (field, more) => ({ ...TOOL, inputSchema: { ...schema(field), ...more } });

const keywords = `type nullable enum const minimum exclusiveMaximum multipleOf maxLength minItems
  uniqueItems maxProperties format pattern required properties patternProperties dependencies items
  additionalItems prefixItems contains additionalProperties propertyNames not if then allOf anyOf oneOf
  $ref $defs id title default`
  .split(/\s+/)
  .flatMap((key) => VALUES.map((value) => returning({ [key]: value })));

const broken = { type: "text" };
const nesting = [
  returning({ type: "string", nullable: true }),
  returning({ type: ["string", "null"], nullable: false }),
  returning({ items: broken }),
  returning({ items: [{}], additionalItems: broken }),
  returning({ additionalItems: broken }),
  returning({ prefixItems: [broken] }),
  returning({ if: broken }),
  returning({ if: { type: "string" }, else: broken }),
  returning({ dependencies: { a: broken, b: ["a"] } }),
  returning({ properties: { a: null } }),
  returning({}, { $defs: { a: broken } }),
  returning({ $ref: "#/$defs/a" }, { $defs: { a: broken } }),
  returning({ $ref: "#/$defs/a%20b" }, { $defs: { "a b": { items: { $ref: "#/$defs/a%20b" } } } }),
  returning({ $ref: "#a" }, { $defs: { a: { $anchor: "a" } } }),
  returning({ $ref: "urn:x:inner" }, { $defs: { a: { $id: "urn:x:inner" } } }),
  returning({ $ref: "#/$defs/gone" }, { $id: "urn:x:outer" }),
  ...["#", "#/$defs/gone", "#gone", "other.json"].map(($ref) => returning({ $ref })),
  taking({ $ref: "#/$defs/gone", type: "text" }),
];

const patterns = String.raw`^[a-f]+$ (?=a)(?<!b) \d\w\s\b \/\. [\-] \u0041 \\p [(?<a] (?i)a (?P<a>b)
  (?<a>b) (?<a>b)\k<a> \p{L} \P{Lu} \p{Greek} \pL \u{41} \x{41} \cA \Aa\z \: \- [[:alpha:]] a{,2} a++ [^]`
  .split(/\s+/)
  .flatMap((pattern) => [{ pattern }, { patternProperties: { [pattern]: { type: "string" } } }])
  .map((field) => returning(field));

const header = (name, type = "string") => ({ type, "x-mcp-header": name });
const headers = [
  ...[...VALUES, "Region", "bad name", "a:b", "é", "a!#|~", 'a"b', "a{b"].map((name) => taking(header(name))),
  ...["integer", "boolean", "number", "array", ["string", "null"]].map((type) => taking(header("A", type))),
  taking({ properties: { inner: header("A") } }),
  taking({ properties: { a: header("same"), b: header("SAME") } }),
  taking({ items: header("A") }),
  taking({ anyOf: [{ properties: { a: header("A") } }] }),
  taking({ default: header("a b") }),
  taking({}, { $defs: { a: header("A") } }),
  taking({}, { "x-mcp-header": "A" }),
];

/** The tools, each served alone. Those with a pattern are also called: some clients compile only then. */
export const tools = [
  ...[TOOL, replace(TOOL, "inputSchema"), replace(TOOL, "icons.0.src"), ...members, ...keywords, ...nesting, ...headers].map(
    (tool, index) => ({ ...tool, name: `list_${index}` }),
  ),
  ...patterns.map((tool, index) => ({ ...tool, name: `call_${index}` })),
];

/** Members of the result, around one sound tool. */
export const results = [
  ...[null, 1, {}].map((nextCursor) => ({ nextCursor })),
  ...[null, "a", [], {}].map((_meta) => ({ _meta })),
  ...[undefined, null, -1, 1.5].map((ttlMs) => ({ ttlMs })),
  ...[undefined, null, "shared"].map((cacheScope) => ({ cacheScope })),
  { resultType: undefined },
  ...["parameters", "input_schema"].map((key) => ({ tools: [{ name: "chat", [key]: TOOL.inputSchema }] })),
];
