// node replicas.mjs PROGRAM NGINX-CONF FOLDER

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "./connect.mjs";
import { done, freePort, launch, serve } from "./launch.mjs";

const [program, template, folder] = process.argv.slice(2);

const store = await freePort();
await launch(store, process.env.REDIS_SERVER, ["--port", store, "--bind", "127.0.0.1", "--save", "", "--dir", folder]);
const start = (port) => serve(program, [`--replica=redis://127.0.0.1:${store}`], port);
const replicas = [await start(), await start()];
const [first, second] = replicas.map(({ url }) => new URL(url));

const port = await freePort();
const filled = { "@FIRST@": first.host, "@SECOND@": second.host, "@PORT@": port };
writeFileSync(`${folder}/nginx.conf`, readFileSync(template, "utf8").replace(/@\w+@/g, (key) => filled[key]));
await launch(port, "nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"]);

const url = `http://127.0.0.1:${port}/mcp`;
const old = [await connect("1", "2025-11-25", url), await connect("2", "2025-11-25", url)];
const current = await connect("2", "2026-07-28", url);

let calls = 0;
async function call(client, name, args = {}, options = {}) {
  const result = await client.callTool({ name, arguments: args }, ...(client === old[0] ? [] : [options]));
  assert.notEqual(result.isError, true, JSON.stringify(result));
  calls++;
  return result.content[0].text;
}

/** Takes two requests, which nginx gives to different processes while nobody else is calling. */
async function readKeptAnswer(client, kept) {
  kept ??= JSON.parse(await call(client, "list_squares"))._partial.answer;
  const last = JSON.parse(await call(client, "read_answer", { answer: kept, from: -1 }));
  assert.deepEqual(last.items, [{ root: 999, square: 998001 }]);
  return kept;
}
const confirm = async () => assert.match(await call(current, "delete_note", { title: "Plan" }), /^Deleted Plan/);

const kept = [];
for (const client of [...old, current]) {
  const turns = [await call(client, "process_id"), await call(client, "process_id")];
  assert.deepEqual(new Set(turns), new Set(replicas.map(({ pid }) => String(pid))));
  kept.push(await readKeptAnswer(client));
}
await confirm();
assert.equal(await call(current, "test_input_required_result_multi_round"), '"Ada" likes "green".');
const unasked = await old[0].callTool({ name: "delete_note", arguments: { title: "Plan" } });
assert.match(unasked.content[0].text, /did not run.*session/);

// Every client keeps several calls in flight until it has been answered by the new process.
let restarted;
async function work(client, index) {
  while ((await call(client, "process_id", { wait_ms: 20 })) !== String(restarted?.pid)) {
    await readKeptAnswer(client);
    if (client === current) await confirm();
  }
  for (const _ of replicas) await readKeptAnswer(client, kept[index]);
}
const working = [...old, current].flatMap((client, index) => [1, 2, 3].map(() => work(client, index)));

async function restart() {
  // The first is stopped once it says that a slow call has begun.
  const exited = once(replicas[0], "exit");
  const onprogress = ({ progress }) => progress === replicas[0].pid && replicas[0].kill();
  await sleep(500);
  while (!replicas[0].killed) await call(current, "process_id", { wait_ms: 500 }, { onprogress });
  assert.deepEqual(await exited, [0, null]);
  await sleep(500);
  restarted = await start(first.port);
}
await Promise.all([restart(), ...working]);
done(`answers and approvals cross processes; ${calls} calls through a restart, none failed`);
