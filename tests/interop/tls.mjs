// node tls.mjs PROGRAM FOLDER

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { generateKeyPairSync, sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { done, listen, serve } from "./launch.mjs";

const [program, folder] = process.argv.slice(2);

function certificate(name) {
  const [key, cert] = [`${folder}/${name}.key`, `${folder}/${name}.pem`];
  const request = "req -x509 -newkey ed25519 -nodes -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
  execFileSync("openssl", [...request.split(" "), "-subj", `/CN=${name}`, "-keyout", key, "-out", cert], { stdio: "pipe" });
  return { key: readFileSync(key), cert: readFileSync(cert), path: cert };
}

const [ours, another] = [certificate("ours"), certificate("another")];
const { privateKey, publicKey } = generateKeyPairSync("ed25519");
// One document serves as both the metadata and the keys.
const page = () => JSON.stringify({ issuer, jwks_uri: issuer, keys: [publicKey.export({ format: "jwk" })] });
const issuer = `https://127.0.0.1:${await listen(createServer(ours, (_, response) => response.end(page())))}`;

// 405 is for those who got in.
for (const [trusted, status] of [[ours, 405], [another, 503]]) {
  const server = await serve(program, [`--oauth=${issuer}`], undefined, { SSL_CERT_FILE: trusted.path });
  const claims = { iss: issuer, aud: server.url, sub: "ada", scope: "notes:read", exp: Date.now() / 1000 + 600 };
  const signed = [{ alg: "EdDSA" }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  const authorization = `Bearer ${signed}.${sign(null, Buffer.from(signed), privateKey).toString("base64url")}`;
  assert.equal((await fetch(server.url, { method: "PUT", headers: { authorization } })).status, status, server.log);
}
done("keys are taken only under a certificate that the system trusts");
