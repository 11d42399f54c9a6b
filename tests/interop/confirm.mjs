// node confirm.mjs MAJOR REVISION stdio|HTTP PROGRAM

import assert from "node:assert/strict";
import { connect } from "./connect.mjs";
import { done, serve } from "./launch.mjs";

const [major, revision, transport, program] = process.argv.slice(2);
const args = ["--on-demand"];
const where = transport === "stdio" ? program : (await serve(program, args)).url;
const questions = [];
let action;
const user = ({ message }) => (questions.push(message), action);
const client = await connect(major, revision, where, { args, user });
const mute = await connect(major, revision, where, { args, user: null });

const direct = { name: "delete_note", arguments: { title: "Plan" } };
let deleted = 0;
for (const call of [direct, { name: "call_destructive_tool", arguments: direct }]) {
  const text = async (client) => (await client.callTool(call)).content[0].text;
  assert.match(await text(mute), /did not run.*cannot ask/);
  action = "decline";
  assert.match(await text(client), /did not run.*declined/);
  action = "cancel";
  assert.match(await text(client), /did not run.*dismissed/);
  action = "accept";
  assert.equal(await text(client), `Deleted Plan, ${++deleted} in all.`);
  assert.deepEqual(questions.splice(0), Array(3).fill("Delete the note Plan?"));
}

// The manual's recipe.
assert.equal((await client.callTool({ name: "sign_note", arguments: {} })).content[0].text, "Signed by Ada.");

await Promise.all([client.close(), mute.close()]);
done("accept, decline, dismiss, cannot ask; also through a runner; a value");
