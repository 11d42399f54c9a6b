// Reads the files that `--format html` writes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { NEW, OLD, PHONE, card, htmlReport, printed, saved, showsTheAudit, showsTheDiff, textOf, tool, toolguide, visit } from "./support.mjs";

const several = (length, make) => Array.from({ length }, (_, n) => make(n));
const bare = (names) => Object.fromEntries(names.map((name) => [name, {}]));
const cells = (section) => section.locator("tr").evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent).filter(Boolean)));
const firstColumn = (section) => section.locator("td:first-child").allInnerTexts();

/** Thirty tools, each larger than the one before, with one parameter that has no description. */
const THIRTY = several(30, (n) => tool(`t${n}`, "word ".repeat(n), { ...bare([`only_${n}_has`]), a: { type: "string", description: "A letter." } }));
const LONG = several(150, (n) => `Fact number ${n} stays as it is.`).join(" ");

test("a table sorts, filters and shows more", () => visit(htmlReport("audit", THIRTY), async (page) => {
  const sizes = card(page, "Tool sizes");
  assert.deepEqual((await firstColumn(sizes)).slice(0, 2), ["t29", "t28"]);
  await sizes.getByRole("button", { name: "Tool" }).click();
  await sizes.getByRole("button", { name: "Show 20 more" }).click();
  assert.deepEqual(await firstColumn(sizes), THIRTY.map(({ name }) => name));
  await sizes.getByRole("searchbox").fill("T19");
  assert.deepEqual(await firstColumn(sizes), ["t19"]);
}));

test("a filter reads every column, and what is folded", () => {
  const tools = [...THIRTY, tool("wide", "", bare(several(40, (n) => `p${n}_x`))), tool("ab_cd", "red green blue", {}), tool("ef_gh", "red green blue", {})];
  return visit(htmlReport("audit", tools), async (page) => {
    for (const [title, wanted, found] of [
      ["Missing descriptions", "only_17_has", "t17"],
      ["Missing descriptions", "p39_x", "wide"],
      ["Missing descriptions", "itself 41", "wide"],
      ["Overlap", "green 1.00", "ab_cd"],
    ]) {
      await card(page, title).getByRole("searchbox").fill(wanted);
      assert.deepEqual(await firstColumn(card(page, title)), [found], wanted);
    }
  });
});

test("the size table is the command's, and its rows add up", () => {
  const tools = [...OLD.slice(0, 3), THIRTY[20], tool("icon", "Small.", {}, { icons: [{ src: "x9".repeat(90) }] })];
  const lines = toolguide("audit", tools).split("Largest tools\n")[1].split("\n\n")[0].split("\n");
  return visit(htmlReport("audit", tools), async (page) => {
    const [head, ...rows] = await cells(card(page, "Tool sizes"));
    assert.deepEqual([head, ...rows], lines.map((line) => line.trim().split(/ +/)));
    assert.equal(rows[0][0], "t20");
    for (const [, model, description, parameters, schema, output, metadata, wire] of rows.map((row) => row.map(Number))) {
      assert.deepEqual([description + parameters + schema, model + output + metadata], [model, wire]);
    }
  });
});

test("the audit ends with the command's steps", () => {
  const tools = [tool("a", LONG, {})];
  const [step] = JSON.parse(toolguide("audit", tools, "--format", "json")).steps;
  return visit(htmlReport("audit", tools), async (page) => {
    const text = await textOf(page.locator("section").last());
    assert.ok(text.includes(step.action) && text.includes(`${step.model_tokens.toLocaleString("en-US")} tokens for a model`), text);
  });
});

test("a list with no tools is not called clean", () => visit(htmlReport("audit", { tools: [] }), async (page) => {
  assert.match(await textOf(page.locator(".note")), /no tools/);
  assert.equal(await page.locator(".tile, section").count(), 0);
}));

test("a report names its sources, their servers and its date", async () => {
  const served = (version, tools) => ({ serverInfo: { name: "jobs", version }, tools });
  for (const [args, facts, title] of [
    [["audit", served("1.0", OLD)], /jobs 1\.0 from 1\.json\s+Made/, /^jobs 1\.0 · /],
    [["diff", served("1.0", OLD), served("2.0", NEW)], /Old\s+jobs 1\.0 from 1\.json\s+New\s+jobs 2\.0 from 2\.json/, /^jobs 1\.0 → jobs 2\.0 · /],
  ]) {
    await visit(htmlReport(...args), async (page) => {
      assert.match(await textOf(page.locator(".provenance")), facts);
      assert.match(await page.title(), title);
      const made = Date.parse(await textOf(page.locator(".provenance dd").last()));
      assert.ok(Math.abs(Date.now() - made) < 600_000);
    });
  }
});

test("a saved report stands alone, and fits a phone in the dark", async () => {
  for (const [args, shows] of [[["audit", OLD], showsTheAudit], [["diff", OLD, NEW], showsTheDiff]]) {
    await visit(htmlReport(...args), async (page) => {
      await shows(page);
      assert.equal(await page.getByRole("textbox").count(), 0);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= document.documentElement.clientWidth));
      assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(14, 17, 22)");
    }, { ...PHONE, colorScheme: "dark" });
  }
});

test("no control covers the text beside it, at any width", async () => {
  const narrowed = (maximum) => several(2, (n) => tool(`a_tool_with_a_long_name_${n}`, "", { n: { type: "integer", maximum } }));
  for (const args of [["audit", THIRTY], ["diff", narrowed(9), narrowed(5)]]) {
    await visit(htmlReport(...args), async (page) => {
      for (const width of [320, 360, 390, 770, 1280]) {
        await page.setViewportSize({ width, height: 740 });
        const gaps = await page.locator(".filter, .example button").evaluateAll((controls) => controls.map((control) => {
          const [a, b] = [control.previousElementSibling, control].map((node) => node.getBoundingClientRect());
          return Math.max(b.left - a.right, b.top - a.bottom);
        }));
        assert.ok(gaps.length > 0 && gaps.every((gap) => gap > -1), `${width}: ${gaps}`);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= document.documentElement.clientWidth), `${width}`);
      }
    });
  }
});

test("unchanged text folds, so that a phone shows each change", async () => {
  // The longer one has too many words to compare each with each.
  for (const filler of [LONG, `${LONG} ${LONG} ${LONG}`]) {
    const version = (first, second) => [tool("a", `${filler} ${first} ${filler} ${second} ${filler}`, {})];
    await visit(htmlReport("diff", version("Reads.", "Safe."), version("Erases.", "Final.")), async (page) => {
      const quote = page.locator("blockquote");
      assert.match(await textOf(quote.locator("del, ins")), /^Reads\.?\nErases\.?\nSafe\.?\nFinal\.?$/);
      assert.ok((await quote.boundingBox()).height < 300);
      for (const _ of [1, 2, 3]) await quote.getByRole("button").first().click();
      assert.equal((await textOf(quote)).split(LONG).length - 1, 3 * Math.round(filler.length / LONG.length));
    }, PHONE);
  }
});

test("a repeated change is one entry that can name every place", () => {
  const tools = (type) => several(30, (n) => tool(`t${n}`, "", { page: { type } }));
  return visit(htmlReport("diff", tools(["integer", "null"]), tools("integer")), async (page) => {
    const entry = page.locator(".changes > li");
    assert.match(await textOf(entry), /^30 places in 30 tools\s+null dropped[^]*rejected now by t0[^]*\{"page":null\}/);
    assert.equal(await entry.locator(".at .chip").count(), 3);
    await entry.getByRole("button", { name: "and 27 more" }).click();
    assert.equal(await entry.locator(".at .chip").count(), 30);
  });
});

test("an allowed change is listed apart", () => visit(htmlReport("diff", OLD, NEW, "--allow=tool_removed"), async (page) => {
  assert.match(await card(page, "Allowed changes").innerText(), /tool removed/i);
  assert.doesNotMatch(await card(page, "Breaking changes").innerText(), /tool removed/i);
}));

test("paper has every row, whatever is folded or filtered on the screen", () => visit(htmlReport("audit", THIRTY), async (page) => {
  const missing = card(page, "Missing descriptions");
  await missing.getByRole("searchbox").fill("only_17_has");
  const paper = await printed(page);
  for (const n of THIRTY.keys()) {
    assert.equal(paper.split(`only_${n}_has`).length - 1, 2, `as a missing description and as a finding: ${n}`);
  }
  assert.match(paper, /Descr\.ParamsSchemaOutputMetaWire/);
  assert.deepEqual(await firstColumn(missing), ["t17"]);
}, PHONE));

test("paper has every change, place and unchanged word", () => {
  const version = (maximum, end) => [
    tool("long", `${LONG} ${end}`, {}),
    ...several(30, (n) => tool(`t${n}`, "", { [`own${n}`]: { type: "integer", maximum }, same: { type: "integer", maximum } })),
  ];
  return visit(htmlReport("diff", version(9, "Reads."), version(5, "Erases.")), async (page) => {
    const paper = await printed(page);
    const wanted = [...several(30, (n) => [`t${n}.own${n}`, `t${n}.same`]).flat(), "number75stays", "Erases"];
    assert.deepEqual(wanted.filter((text) => !paper.includes(text)), []);
  });
});

test("measured answers are listed, with the tools that were not tried", () => {
  const tools = [tool("rows", "", {}, { annotations: { readOnlyHint: true } }), tool("wipe", "", {})];
  const server = saved("server.mjs", `
    import { createInterface } from "node:readline";
    const result = { tools: ${JSON.stringify(tools)}, content: [{ type: "text", text: "row ".repeat(2500) }] };
    for await (const line of createInterface(process.stdin)) {
      const { id } = JSON.parse(line);
      if (id) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
    }`);
  const report = saved("answers.html", toolguide("audit", "--answers", "--format", "html", "--", process.execPath, server));
  return visit(pathToFileURL(report).href, async (page) => {
    assert.match(await textOf(card(page, "Answers")), /rows\s+2,501\s+10,000\s+VS Code[^]*wipe\s+not marked read-only/);
  });
});
