// node lists.mjs TOOLGUIDE PYTHON LISTS.PY
//
// `toolguide audit` must name an official client exactly when that client rejects a list.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { connect } from "./connect.mjs";
import { TOOL, results, tools } from "./lists-cases.mjs";

const [toolguide, python, script] = process.argv.slice(2);
const [OLD, NEW] = ["2025-11-25", "2026-07-28"];
const lists = [
  ...tools.map((tool) => ({ tools: [tool] })),
  ...results.map((result) => ({ tools: [{ ...TOOL, name: "sound" }], ...result })),
];

/** For each path, the lists that it has yet to serve, and the one that it served last. */
const queues = new Map();
const server = createServer(async (request, response) => {
  if (request.method !== "POST") return response.writeHead(405).end();
  const { id, method, params } = await json(request);
  if (id === undefined) return response.writeHead(202).end();
  const queue = queues.get(request.url);
  const capabilities = { tools: {} };
  // A list that has no valid cursor is not meant to go on.
  const list = () => (params?.cursor === undefined ? queue.shift() : { tools: [] });
  const answers = {
    initialize: () => ({ protocolVersion: OLD, capabilities, serverInfo: { name: "lists", version: "0" } }),
    "server/discover": () => ({ supportedVersions: [NEW], capabilities }),
    "tools/list": list,
    "tools/call": () => ({ content: [], structuredContent: {} }),
  };
  const result = { resultType: "complete", ttlMs: 0, cacheScope: "private", ...answers[method]() };
  response.writeHead(200, { "content-type": "application/json" });
  response.end(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
await once(server.listen(0, "127.0.0.1"), "listening");

function serve(lists) {
  const path = `/${queues.size}`;
  queues.set(path, [...lists]);
  return `http://127.0.0.1:${server.address().port}${path}`;
}

async function output(program, ...args) {
  return JSON.parse((await promisify(execFile)(program, args, { maxBuffer: 1 << 26 })).stdout);
}

async function typescript(major, revision) {
  const client = await connect(major, revision, serve(lists));
  const verdicts = [];
  for (const _ of lists) {
    try {
      const [{ name }] = (await client.listTools(undefined, { cacheMode: "refresh" })).tools;
      if (name.startsWith("call_")) await client.callTool({ name });
      verdicts.push(false);
    } catch {
      verdicts.push(true);
    }
  }
  await client.close();
  return verdicts;
}

// The clients warn of each tool that they drop.
console.warn = () => {};
const inPython = (revision) => output(python, script, revision, serve(lists), lists.length);
const rejections = {
  "TypeScript SDK 1.x": [await typescript("1", OLD)],
  "TypeScript SDK 2.x": [await typescript("2", OLD), await typescript("2", NEW)],
  "Python SDK": [await inPython(OLD), await inPython(NEW)],
};

const audit = async (list) => (await output(toolguide, "audit", serve([list]), "--format", "json")).findings;
const ofTools = await audit({ tools });
const findings = tools.map(({ name }) => ofTools.filter((finding) => finding.tool === name));
for (const list of lists.slice(tools.length)) findings.push(await audit(list));
server.close();
server.closeAllConnections();

const disagreements = [];
let rejected = 0;
for (const [client, revisions] of Object.entries(rejections)) {
  assert(revisions.every((verdicts) => !verdicts[0]), `${client} rejects a sound list`);
  lists.forEach((list, index) => {
    const rejects = revisions.some((verdicts) => verdicts[index]);
    const named = findings[index].some((finding) => finding.clients.includes(client));
    rejected += rejects;
    if (rejects !== named) {
      disagreements.push(`${client} ${rejects ? "rejects" : "accepts"} ${JSON.stringify(list)}`);
    }
  });
}
assert(disagreements.length === 0, `the audit disagrees:\n${disagreements.join("\n")}`);
console.log(`${lists.length} lists, ${rejected} rejections`);
