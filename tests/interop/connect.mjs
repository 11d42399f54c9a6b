// Connects one of the official TypeScript clients to a URL, or to a program over stdio.

import assert from "node:assert/strict";

/** What the user types into any form. */
const ANSWERS = { name: "Ada", color: "green", username: "ada", email: "ada@example.com" };

/** `user` picks the action for each question, and is null for a client that cannot ask. */
export async function connect(major, revision, where, { user = () => "accept", args, authProvider, onTransport } = {}) {
  const sdk = {};
  const modules =
    major === "1"
      ? ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js", "sdk/types.js"]
      : ["client", "client/stdio"];
  for (const name of modules) Object.assign(sdk, await import(`@modelcontextprotocol/${name}`));

  const client = new sdk.Client(
    { name: "interop", version: "0" },
    {
      capabilities: user ? { elicitation: {} } : {},
      versionNegotiation: { mode: revision === "2026-07-28" ? "auto" : "legacy" },
    },
  );
  if (user) {
    client.setRequestHandler(major === "1" ? sdk.ElicitRequestSchema : "elicitation/create", ({ params }) => {
      const [action, fields] = [user(params), Object.keys(params.requestedSchema.properties)];
      const content = Object.fromEntries(fields.map((key) => [key, ANSWERS[key]]));
      return action === "accept" ? { action, content } : { action };
    });
  }
  const transport = where.startsWith("http:")
    ? new sdk.StreamableHTTPClientTransport(new URL(where), { authProvider })
    : new sdk.StdioClientTransport({ command: where, args });
  onTransport?.(transport);
  await client.connect(transport);
  if (major !== "1") assert.equal(client.getNegotiatedProtocolVersion(), revision);
  return client;
}

/** The client's own JSON Schema validator. */
export async function validatorsOf(major) {
  const name = major === "1" ? "sdk/validation/ajv" : "client/validators/ajv";
  const { AjvJsonSchemaValidator } = await import(`@modelcontextprotocol/${name}`);
  return new AjvJsonSchemaValidator();
}
