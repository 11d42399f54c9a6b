// Uses the page as a person would. Start it with `tests/page/run`.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const MARKUP = "</script><img src=x onerror=\"document.title='ran'\">\u202e";
const tool = (name, description, properties, more) => ({ name, description, inputSchema: { type: "object", properties }, ...more });
const OLD = [
  tool("list_jobs", "Lists jobs, newest first.", { state: { enum: ["open", "done"] }, after: { type: "integer", minimum: 0 } }),
  tool("list_open_jobs", "Reads the queue.", {}, { outputSchema: { properties: { id: {} } } }),
  tool("get_log", "Returns a log.", {}),
  tool(MARKUP, MARKUP, { [MARKUP]: {} }),
];
const NEW = [
  tool("list_jobs", "Lists jobs, newest first.", { state: { enum: ["open"] }, after: { type: "integer", minimum: 0, maximum: 2 ** 53 } }),
  tool("list_open_jobs", "Empties the queue.", {}, { outputSchema: { properties: {} } }),
  tool("get_job_log", "Returns a log.", {}),
];

const folder = mkdtempSync(join(tmpdir(), "toolguide-page-"));
let server, url, browser;

before(async () => {
  server = spawn(process.env.TOOLGUIDE, ["ui"], { stdio: ["ignore", "pipe", "ignore"] });
  url = String(await once(server.stdout, "data")).trim();
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
});
after(async () => {
  server.kill();
  rmSync(folder, { recursive: true });
  await browser?.close();
});

/** Runs `steps` on a page, which must log no error and ask for nothing from elsewhere. */
async function visit(address, steps, options) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content.Security/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
  await page.goto(address);
  await steps(page);
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(faults, []);
  await page.close();
}

const card = (page, title) => page.locator("section", { has: page.getByRole("heading", { name: title }) });
const paste = (page, field, value) => page.getByRole("textbox", { name: field }).fill(JSON.stringify(value));

async function textOf(locator) {
  await locator.first().waitFor();
  return (await locator.allInnerTexts()).join("\n");
}

/** The output of the command, with each array saved as a file. */
function toolguide(...args) {
  const saved = args.map((arg, at) => {
    if (!Array.isArray(arg)) return arg;
    writeFileSync(join(folder, `${at}.json`), JSON.stringify(arg));
    return `${at}.json`;
  });
  return spawnSync(process.env.TOOLGUIDE, saved, { cwd: folder, encoding: "utf8" }).stdout;
}

function htmlReport(...args) {
  writeFileSync(join(folder, "report.html"), toolguide(...args, "--format", "html"));
  return pathToFileURL(join(folder, "report.html")).href;
}

async function showsTheAudit(page) {
  const { summary } = JSON.parse(toolguide("audit", OLD, "--format", "json"));
  assert.equal(await textOf(page.locator(".tile.lead strong")), String(summary.tokens));
  assert.equal(await page.locator(".skyline .stack").count(), OLD.length);
  assert.match(await textOf(card(page, "Overlap")), /list_jobs\s+list_open_jobs\s+0\.67[^]*0\.50[^]*0\.40[^]*a an the/);
  assert.match(await textOf(card(page, "Missing descriptions")), /state\s*after/);
  assert.match(await textOf(card(page, "Findings")), /tool-name/);
  assert.ok((await textOf(card(page, "Tool sizes"))).includes(MARKUP.replace("\u202e", "\\u{202e}")));
}

async function showsTheDiff(page) {
  assert.equal(await textOf(card(page, "Breaking changes").locator("pre")), '{"state":"done"}\n{"after":9007199254740993}');
  assert.match(await textOf(card(page, "Withdrawn output guarantees")), /outputSchema\.id/);
  assert.equal(await textOf(card(page, "Warnings").locator("del, ins")), "Reads\nEmpties");
  assert.match(await textOf(card(page, "Compatible changes")), /get_job_log/);
  assert.match(await textOf(card(page, "Possible renames")), /get_log\s+get_job_log\s+0\.67/);
}

test("a pasted manifest is audited", () => visit(url, async (page) => {
  await paste(page, "Manifest", OLD);
  await showsTheAudit(page);
}));

test("a dropped UTF-16 file is audited", () => visit(url, async (page) => {
  const bytes = [...Buffer.from(`\ufeff${JSON.stringify(OLD)}`, "utf16le")];
  const dataTransfer = await page.evaluateHandle((bytes) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(bytes)], "tools.json"));
    return transfer;
  }, bytes);
  await page.getByRole("textbox", { name: "Manifest" }).dispatchEvent("drop", { dataTransfer });
  await showsTheAudit(page);
}));

test("two versions are compared, and then two editions", () => visit(url, async (page) => {
  await page.getByRole("tab", { name: "Tools" }).press("ArrowRight");
  await paste(page, "Old version", OLD);
  await page.locator("#diff input[type=file]").last().setInputFiles({ name: "new.json", mimeType: "text/plain", buffer: Buffer.from(JSON.stringify(NEW)) });
  await showsTheDiff(page);
  await page.getByRole("checkbox").check();
  await page.getByText("Out of lockstep: 4 differences.").waitFor();
}));

test("bad input replaces the report with its cause, and stays in the box", () => visit(url, async (page) => {
  await paste(page, "Manifest", OLD);
  await page.locator(".report").waitFor();
  await paste(page, "Manifest", { mcpServers: {} });
  await page.getByText("This is an MCP client configuration").waitFor();
  assert.equal(await page.locator(".report").count(), 0);
  assert.equal(await page.getByRole("textbox").inputValue(), '{"mcpServers":{}}');
}));

test("a table sorts, filters and shows more", () => {
  const tools = Array.from({ length: 30 }, (_, n) => tool(`t${n}`, "word ".repeat(n), {}));
  return visit(htmlReport("audit", tools), async (page) => {
    const sizes = card(page, "Tool sizes");
    const names = () => sizes.locator("td:first-child").allInnerTexts();
    assert.deepEqual((await names()).slice(0, 2), ["t29", "t28"]);
    await sizes.getByRole("button", { name: "Tool" }).click();
    await sizes.getByRole("button", { name: "Show 20 more" }).click();
    assert.deepEqual(await names(), tools.map(({ name }) => name));
    await sizes.getByRole("searchbox").fill("9");
    assert.deepEqual(await names(), ["t9", "t19", "t29"]);
  });
});

test("a saved report stands alone, and fits a phone in the dark", async () => {
  for (const [args, shows] of [[["audit", OLD], showsTheAudit], [["diff", OLD, NEW], showsTheDiff]]) {
    await visit(htmlReport(...args), async (page) => {
      await shows(page);
      assert.equal(await page.getByRole("textbox").count(), 0);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(14, 17, 22)");
    }, { viewport: { width: 360, height: 740 }, colorScheme: "dark", offline: true });
  }
});

test("an allowed change is listed apart", () => {
  return visit(htmlReport("diff", OLD, NEW, "--allow=tool_removed"), async (page) => {
    assert.match(await card(page, "Allowed changes").innerText(), /tool removed/i);
    assert.doesNotMatch(await card(page, "Breaking changes").innerText(), /tool removed/i);
  });
});
