// node example.mjs MAJOR REVISION PROGRAM

import assert from "node:assert/strict";
import { done, freePort, launch } from "./launch.mjs";
import { signIn } from "./sign-in.mjs";

const [major, revision, program] = process.argv.slice(2);
const port = await freePort();
await launch(port, program, [], { TASKS_ADDRESS: `127.0.0.1:${port}`, TASKS_DATABASE: ":memory:" });

/** Clicks the user's name on the sign-in page. */
const as = (name) => async (url) => {
  const page = await (await fetch(url)).text();
  const link = page.match(new RegExp(`href="([^"]*)">${name}<`))[1];
  const { headers } = await fetch(new URL(link, url), { redirect: "manual" });
  const callback = new URL(headers.get("location")).searchParams;
  assert.equal(callback.get("state"), url.searchParams.get("state"));
  return callback;
};
const user = (name) => signIn(major, revision, `http://127.0.0.1:${port}/mcp`, { browse: as(name) });
const [ada, grace] = [await user("ada"), await user("grace")];

const { id } = JSON.parse(await ada.call("add_task", { title: "Write the notes" }));
assert.deepEqual(ada.asked, ["tasks:read", "tasks:read tasks:write"]);
assert.match((await ada.client.readResource({ uri: `tasks://task/${id}` })).contents[0].text, /Write the notes/);
assert.match((await ada.client.getPrompt({ name: "plan_day" })).messages[0].content.text, /Write the notes/);
assert.equal(JSON.parse(await grace.call("list_tasks")).count, 0);
assert.match(await grace.call("delete_task", { id }), /no task/);
assert.match(await ada.call("delete_task", { id }), /^Deleted/);
done("registers, signs in, steps up, prompt, resource, confirmed delete, two users");
