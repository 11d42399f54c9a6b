// node proxy.mjs share|stop URL FIRST-PID SECOND-PID

import assert from "node:assert/strict";
import { connect } from "./connect.mjs";

const CALLS = 100;
const [what, url, first, second] = process.argv.slice(2);
const client = await connect("2", "2026-07-28", url);

async function call(name, args = {}, options = {}) {
  const result = await client.callTool({ name, arguments: args }, options);
  assert.notEqual(result.isError, true, JSON.stringify(result));
  return result.content[0].text;
}

async function callsByProcess() {
  const counts = {};
  for (let n = 0; n < CALLS; n++) {
    const pid = await call("process_id");
    counts[pid] = (counts[pid] ?? 0) + 1;
  }
  return counts;
}

if (what === "share") {
  assert.deepEqual(await callsByProcess(), { [first]: CALLS / 2, [second]: CALLS / 2 });
  // Its three rounds go to the processes in turn, so each opens what the other sealed.
  assert.equal(await call("test_input_required_result_multi_round"), '"Ada" likes "green".');
  console.log(`${CALLS} calls split evenly, and one call's rounds cross both`);
} else {
  // Each process gets one slow call, and the first is stopped once it says that it has begun.
  const onprogress = ({ progress }) => String(progress) === first && process.kill(progress, "SIGTERM");
  const slow = () => call("process_id", { wait_ms: 1000 }, { onprogress });
  assert.deepEqual(new Set(await Promise.all([slow(), slow()])), new Set([first, second]));
  assert.deepEqual(await callsByProcess(), { [second]: CALLS });
  console.log(`its call in flight is answered, and so are the next ${CALLS}`);
}
await client.close();
