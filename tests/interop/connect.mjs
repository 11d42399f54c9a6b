// Connects one of the official TypeScript clients to a URL, or to a program over stdio.

import assert from "node:assert/strict";

/** What the user types into any form. */
const ANSWERS = { name: "Ada", color: "green", username: "ada", email: "ada@example.com" };

export async function connect(major, revision, where) {
  const sdk = {};
  const modules =
    major === "1"
      ? ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js", "sdk/types.js"]
      : ["client", "client/stdio"];
  for (const name of modules) Object.assign(sdk, await import(`@modelcontextprotocol/${name}`));

  const client = new sdk.Client(
    { name: "interop", version: "0" },
    {
      capabilities: { elicitation: {} },
      versionNegotiation: { mode: revision === "2026-07-28" ? "auto" : "legacy" },
    },
  );
  client.setRequestHandler(major === "1" ? sdk.ElicitRequestSchema : "elicitation/create", ({ params }) => {
    const fields = Object.keys(params.requestedSchema.properties);
    return { action: "accept", content: Object.fromEntries(fields.map((key) => [key, ANSWERS[key]])) };
  });
  await client.connect(
    where.startsWith("http:")
      ? new sdk.StreamableHTTPClientTransport(new URL(where))
      : new sdk.StdioClientTransport({ command: where }),
  );
  if (major !== "1") assert.equal(client.getNegotiatedProtocolVersion(), revision);
  return client;
}

/** The client's own JSON Schema validator. */
export async function validatorsOf(major) {
  const name = major === "1" ? "sdk/validation/ajv" : "client/validators/ajv";
  const { AjvJsonSchemaValidator } = await import(`@modelcontextprotocol/${name}`);
  return new AjvJsonSchemaValidator();
}
