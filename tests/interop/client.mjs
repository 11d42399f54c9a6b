// node client.mjs MAJOR REVISION URL-OR-PROGRAM

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { connect, validatorsOf } from "./connect.mjs";

const [major, revision, where] = process.argv.slice(2);
const client = await connect(major, revision, where);
const call = (name, args = {}) => client.callTool({ name, arguments: args });
const text = (result) => result.content[0].text;

const { tools } = await client.listTools();
const counter = tools.find((tool) => tool.name === "count_words");
assert.equal(counter.description, "Counts words. Reading guide: get_tool_guide.");
assert.deepEqual(counter.outputSchema.required, ["words", "longest"]);

// Having listed the tools, the client checks these against their output schemas.
for (const [name, words, expected] of [
  ["count_words", "a naïve 🦀", { words: 3, longest: "naïve" }],
  ["count_words", "", { words: 0, longest: null }],
  ["split_words", "a b", { result: ["a", "b"] }],
]) {
  const result = await call(name, { text: words });
  assert.deepEqual(result.structuredContent, expected);
  assert.deepEqual(JSON.parse(text(result)), expected);
}

// It checks a first part too.
const { _partial, count } = (await call("list_squares")).structuredContent;
assert.deepEqual([count, _partial.cut[0].of], [1000, 1000]);
const rest = await call("read_answer", { answer: _partial.answer, where: ["root=999"] });
assert.deepEqual(JSON.parse(text(rest)).items, [{ root: 999, square: 998001 }]);

const values = JSON.parse(readFileSync(new URL("real-types.json", import.meta.url)));
const echoed = await call("echo_types", values);
assert.deepEqual(echoed.structuredContent, values, text(echoed));

// Hosts compile input schemas with the same validator, and lose the list if one fails.
const validators = await validatorsOf(major);
for (const tool of tools) validators.getValidator(tool.inputSchema);

assert.deepEqual(JSON.parse(text(await call("get_tool_guide", { tools: ["count_words"] }))), {
  tools: [{ name: "count_words", guide: "An empty text has no longest word." }],
  topics: [{ name: "words", guide: "Only white space ends a word." }],
});

const refused = await call("count_words", { txet: "a" });
assert.equal(refused.isError, true);
assert.match(text(refused), /txet/);
await assert.rejects(call("count_word"), { code: -32602, message: /count_words/ });

if (revision === "2026-07-28") {
  assert.equal(text(await call("test_input_required_result_multi_round")), '"Ada" likes "green".');
} else {
  assert.match(text(await call("test_elicitation", { message: "Who?" })), /ada@example\.com/);
}

await client.close();
console.log("list, call, structured output, real types, guide, errors, elicitation");
