// Drives the page in the browser that BROWSER names. Start the tests with `tests/page/run`.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium, firefox } from "playwright-core";

export const MARKUP = "</script><img src=x onerror=\"document.title='ran'\">\u202e";
export const tool = (name, description, properties, more) => ({ name, description, inputSchema: { type: "object", properties }, ...more });
export const OLD = [
  tool("list_jobs", "Lists jobs, newest first.", { state: { enum: ["open", "done"] }, after: { type: "integer", minimum: 0 } }),
  tool("list_open_jobs", "Reads the queue.", {}, { outputSchema: { properties: { id: {} } } }),
  tool("get_log", "Returns a log.", {}),
  tool(MARKUP, MARKUP, { [MARKUP]: {} }),
];
export const NEW = [
  tool("list_jobs", "Lists jobs, newest first.", { state: { enum: ["open"] }, after: { type: "integer", minimum: 0, maximum: 2 ** 53 } }),
  tool("list_open_jobs", "Empties the queue.", {}, { outputSchema: { properties: {} } }),
  tool("get_job_log", "Returns a log.", {}),
];
export const PHONE = { viewport: { width: 360, height: 740 } };

const LAUNCHERS = {
  chromium: () => chromium.launch({ executablePath: process.env.CHROMIUM }),
  // This channel drives Mozilla's own build. It cannot emulate the dark setting, so that is a preference.
  firefox: () => firefox.launch({
    channel: "moz-firefox",
    executablePath: process.env.FIREFOX,
    firefoxUserPrefs: { "layout.css.prefers-color-scheme.content-override": 0 },
  }),
};
const browser = await LAUNCHERS[process.env.BROWSER]();
const folder = mkdtempSync(join(tmpdir(), "toolguide-page-"));
after(async () => {
  rmSync(folder, { recursive: true });
  await browser.close();
});

/** Runs `steps` on a page, which must log no error and ask for nothing from elsewhere. */
export async function visit(address, steps, options) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content.Security/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => [address, "data:"].some((own) => request.url().startsWith(own)) || faults.push(request.url()));
  await page.goto(address);
  await steps(page);
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(faults, []);
  await page.close();
}

export const card = (page, title) => page.locator("section", { has: page.getByRole("heading", { name: title }) });

export async function textOf(locator) {
  await locator.first().waitFor();
  return (await locator.allInnerTexts()).join("\n");
}

/** The path of a new file. */
export function saved(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

/** The output of the command. An argument that is not text is saved as a file, named by its position. */
export function toolguide(...args) {
  const named = args.map((arg, at) => {
    if (typeof arg === "string") return arg;
    saved(`${at}.json`, JSON.stringify(arg));
    return `${at}.json`;
  });
  return spawnSync(process.env.TOOLGUIDE, named, { cwd: folder, encoding: "utf8" }).stdout;
}

export const htmlReport = (...args) => pathToFileURL(saved("report.html", toolguide(...args, "--format", "html"))).href;

/** The text that reaches paper, without its spaces. */
export async function printed(page) {
  const { stdout } = spawnSync("pdftotext", ["-raw", saved("report.pdf", await page.pdf()), "-"], { encoding: "utf8" });
  return stdout.normalize("NFKC").replace(/\s/g, "");
}

export async function showsTheAudit(page) {
  const { summary } = JSON.parse(toolguide("audit", OLD, "--format", "json"));
  assert.equal(await textOf(page.locator(".tile.lead strong")), `${summary.for_model.tokens}\n${summary.tokens}`);
  assert.equal(await page.locator(".skyline .stack").count(), OLD.length);
  assert.match(await textOf(card(page, "Overlap")), /list_jobs\s+list_open_jobs\s+0\.67[^]*0\.50[^]*0\.40[^]*a an the/);
  assert.match(await textOf(card(page, "Missing descriptions")), /state\s*after/);
  assert.match(await textOf(card(page, "Findings")), /tool-name/);
  assert.ok((await textOf(card(page, "Tool sizes"))).includes(MARKUP.replace("\u202e", "\\u{202e}")));
}

export async function showsTheDiff(page) {
  assert.equal(await textOf(card(page, "Breaking changes").locator("pre")), '{"state":"done"}\n{"after":9007199254740993}');
  assert.match(await textOf(card(page, "Withdrawn output guarantees")), /outputSchema\.id/);
  assert.equal(await textOf(card(page, "Warnings").locator("del, ins")), "Reads\nEmpties");
  assert.match(await textOf(card(page, "Compatible changes")), /get_job_log/);
  assert.match(await textOf(card(page, "Possible renames")), /get_log\s+get_job_log\s+0\.67/);
}
