// Uses `toolguide ui` as a person would.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";

import { NEW, OLD, card, printed, saved, showsTheAudit, showsTheDiff, textOf, tool, visit } from "./support.mjs";

const server = spawn(process.env.TOOLGUIDE, ["ui"], { stdio: ["ignore", "pipe", "ignore"] });
const url = String(await once(server.stdout, "data")).trim();
after(() => server.kill());

const box = (page, name) => page.getByRole("textbox", { name });
const field = (page, name) => page.locator(".field", { has: box(page, name) });
const paste = (page, name, value) => box(page, name).fill(JSON.stringify(value));
const choose = (page, name, value) => field(page, name).locator("input").setInputFiles(saved("chosen.json", JSON.stringify(value)));
const press = (within, name) => within.getByRole("button", { name }).click();
const openTheDiff = (page) => page.getByRole("tab", { name: "Breaking changes" }).click();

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
  await choose(page, "New version", NEW);
  await showsTheDiff(page);
  await page.getByRole("checkbox", { name: "Lockstep" }).check();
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

test("each box shows its own fault at once, whatever the other holds", () => visit(url, async (page) => {
  const fault = (name) => field(page, name).locator(".error span");
  await openTheDiff(page);
  for (const [bad, other] of [["Old version", "New version"], ["New version", "Old version"]]) {
    await box(page, bad).fill("[{");
    assert.match(await textOf(fault(bad)), /JSON/);
    assert.equal(await fault(other).count(), 0);
    await paste(page, other, { mcpServers: {} });
    assert.match(await textOf(fault(other)), /client configuration/);
    assert.match(await textOf(fault(bad)), /JSON/);
    await press(field(page, other), "Clear");
    await paste(page, bad, OLD);
    await fault(bad).waitFor({ state: "detached" });
    assert.equal(await page.locator(".error span, .report").count(), 0);
    await press(field(page, bad), "Clear");
  }
}));

test("a chosen file is named, also on paper, and can be cleared and chosen again", () => visit(url, async (page) => {
  for (const _ of [1, 2]) {
    await choose(page, "Manifest", OLD);
    assert.match(await textOf(page.locator(".provenance")), /chosen\.json/);
    assert.match(await printed(page), /chosen\.json[^]*list_open_jobs/);
    await press(page, "Clear");
    await page.getByRole("heading", { name: "What do your tools cost" }).waitFor();
    assert.doesNotMatch(await box(page, "Manifest").getAttribute("placeholder"), /chosen/);
  }
}));

test("each tab has a sample, which is offered only while its boxes are empty", () => visit(url, async (page) => {
  await press(page, "Try a sample");
  assert.match(await textOf(card(page, "What would save most")), /Saves/);
  assert.equal(await page.getByRole("button", { name: "Try a sample" }).count(), 0);
  await openTheDiff(page);
  await press(page, "Try a sample");
  assert.match(await textOf(card(page, "Breaking changes")), /enum narrowed/);
}));

test("a swap reverses the diff, of text and of a file", () => visit(url, async (page) => {
  await openTheDiff(page);
  await paste(page, "Old version", NEW);
  await choose(page, "New version", OLD);
  assert.match(await textOf(card(page, "Breaking changes")), /get_job_log/);
  await press(page, "Swap old and new");
  await page.locator(".provenance div", { hasText: /Old\s*chosen\.json/ }).waitFor();
  await showsTheDiff(page);
  assert.equal(await box(page, "New version").inputValue(), JSON.stringify(NEW));
}));

test("a repeated change can be listed by itself", () => visit(url, async (page) => {
  const tools = (maximum) => ["a", "b", "c"].map((name) => tool(name, "", { n: { type: "integer", maximum } }));
  await openTheDiff(page);
  await paste(page, "Old version", tools(9));
  await paste(page, "New version", tools(5));
  assert.equal(await textOf(page.locator(".changes .place")), "3 places in 3 tools");
  await page.getByRole("checkbox", { name: "by itself" }).check();
  await page.locator(".changes .place", { hasText: "c.n" }).waitFor();
  assert.equal(await textOf(page.locator(".changes .place")), "a.n\nb.n\nc.n");
}));
