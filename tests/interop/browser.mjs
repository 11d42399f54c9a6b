// node browser.mjs PROGRAM CHROMIUM

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { chromium } from "playwright-core";
import { CLIENT, browse, startIssuer } from "./issuer.mjs";
import { done, listen, serve } from "./launch.mjs";
import { signIn } from "./sign-in.mjs";

const [program, executablePath] = process.argv.slice(2);
console.info = console.warn = () => {};
const pages = await listen(createServer((_, response) => response.setHeader("content-type", "text/html").end("<p>")));
const issuer = await startIssuer();
const { url } = await serve(program, [`--oauth=${issuer.url}`, `--origin=http://app.test:${pages}`]);
const token = (await signIn("2", "2026-07-28", url, { client: CLIENT, browse })).token();

// Pages on loopback are always allowed, so these get other names. No other name resolves.
const rules = "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
const browser = await chromium.launch({ executablePath, args: [rules, "--no-proxy-server"] });
const page = await browser.newPage();

/** A request from the page, as much of it as the browser lets the page see. */
function send(url, method, headers, message) {
  const body = message && JSON.stringify({ jsonrpc: "2.0", ...message });
  headers = { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers };
  return page.evaluate(
    async ([url, request]) => {
      const response = await fetch(url, request);
      return { status: response.status, text: await response.text(), ...Object.fromEntries(response.headers) };
    },
    [url, { method, headers, body }],
  );
}
const authorization = `Bearer ${token}`;
const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "page", version: "0" } };
const initialize = (headers) => send(url, "POST", headers, { id: 0, method: "initialize", params: hello });
const call = (name, headers, _meta) => send(url, "POST", headers, { id: 1, method: "tools/call", params: { name, _meta } });

await page.goto(`http://app.test:${pages}`);
const bare = await initialize({});
assert.equal(bare.status, 401);
const [, metadata] = bare["www-authenticate"].match(/resource_metadata="(.*?)"/);
const found = await send(metadata, "GET", { "mcp-protocol-version": "2025-11-25" });
assert.deepEqual(JSON.parse(found.text).authorization_servers, [issuer.url]);

const session = (await initialize({ authorization }))["mcp-session-id"];
const inSession = { authorization, "mcp-session-id": session, "mcp-protocol-version": "2025-11-25" };
assert.equal((await send(url, "POST", inSession, { method: "notifications/initialized" })).status, 202);
assert.match((await call("who_am_i", inSession)).text, /ada: notes:read/);
assert.match((await call("write_note", inSession))["www-authenticate"], /insufficient_scope.*notes:write/);
assert.ok((await send(url, "DELETE", inSession)).status < 300);

const alone = { authorization, "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": "who_am_i" };
const meta = { "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} };
assert.match((await call("who_am_i", alone, meta)).text, /ada: notes:read/);

await page.goto(`http://other.test:${pages}`);
await assert.rejects(call("who_am_i", alone, meta), /Failed to fetch/);

await browser.close();
done("an allowed page reads challenges, metadata and sessions, and calls; another cannot");
