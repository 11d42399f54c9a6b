// node conformance.mjs REVISION URL LOG-FOLDER
//
// Runs the official suite. It is stricter than the suite's exit code: a warning or a skipped check
// fails too.

import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { parse } from "yaml";

const SUITE = "node_modules/@modelcontextprotocol/conformance";
/** Scenarios that the suite runs and does not require yet. */
const AHEAD = {
  "2025-11-25": ["json-schema-2020-12", "server-session-lifecycle"],
  "2026-07-28": ["json-schema-2020-12", "http-header-validation", "http-custom-header-server-validation"],
};
const [revision, url, logs] = process.argv.slice(2);
const results = `${logs}/${revision}`;

const flags = ["--url", url, "--requirements", revision, "--output-dir", results];
const suite = spawnSync(process.execPath, [`${SUITE}/dist/index.js`, "server", ...flags]);
writeFileSync(`${results}.log`, suite.stdout + suite.stderr);

const required = parse(readFileSync(`${SUITE}/requirements/${revision}.yaml`, "utf8")).server;
const folders = readdirSync(results);
const problems = suite.status === 0 ? [] : [`the suite exited with ${suite.status}`];
let passed = 0;
for (const scenario of [...required, ...AHEAD[revision]]) {
  const folder = folders.find((name) => new RegExp(`^server-${scenario}-\\d{4}-`).test(name));
  const checks = folder ? JSON.parse(readFileSync(`${results}/${folder}/checks.json`)) : [];
  const successes = checks.filter((check) => check.status === "SUCCESS").length;
  if (successes === 0) problems.push(`${scenario}: no check passed`);
  passed += successes;
  for (const { status, id, errorMessage, details } of checks) {
    if (status === "SUCCESS" || status === "INFO") continue;
    problems.push(`${scenario}: ${status} ${id}: ${errorMessage ?? JSON.stringify(details)}`);
  }
}

const summary = `all ${required.length} required scenarios and ${AHEAD[revision].length} more, ${passed} checks`;
console.log(problems.join("\n") || summary);
process.exitCode = problems.length > 0 ? 1 : 0;
