// node oauth.mjs MAJOR REVISION PROGRAM

import assert from "node:assert/strict";
import { CLIENT, browse, startIssuer } from "./issuer.mjs";
import { done, freePort, serve } from "./launch.mjs";
import { signIn } from "./sign-in.mjs";

const [major, revision, program] = process.argv.slice(2);
// Both libraries give advice on the console.
console.info = console.warn = () => {};
const issuer = await startIssuer();
const start = async () => serve(program, [`--oauth=${issuer.url}`, "--log"], await freePort());
const [server, other] = [await start(), await start()];
const signInAt = ({ url }) => signIn(major, revision, url, { client: CLIENT, browse });
const status = async ({ url }, token) =>
  (await fetch(url, { method: "PUT", headers: { authorization: `Bearer ${token}` } })).status;

const ada = await signInAt(server);
assert.equal(await ada.call("who_am_i"), "ada: notes:read");
assert.equal(await ada.call("write_note"), "ada wrote.");
assert.equal(await ada.call("who_am_i"), "ada: notes:read notes:write");
assert.deepEqual(ada.asked, ["notes:read", "notes:read notes:write"]);

// 405 is for those who got in.
assert.deepEqual([await status(server, ada.token()), await status(other, ada.token())], [405, 401]);

issuer.rotate();
issuer.user = "grace";
const grace = await signInAt(server);
assert.equal(await grace.call("who_am_i"), "grace: notes:read");
assert.equal(await status(server, ada.token()), 401);

assert.match(server.log, /subject="ada"/);
for (const token of [ada.token(), grace.token()]) {
  assert.ok(!(server.log + other.log).includes(token.split(".")[2]), "a token is in the log");
}
done("401, discovery, PKCE, step-up, audience, key rotation, no token in the log");
