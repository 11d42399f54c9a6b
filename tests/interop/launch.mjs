// Starts the processes that a check needs, on loopback. They end when the check does.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const children = [];
process.on("exit", () => children.forEach((child) => child.kill("SIGKILL")));
process.on("SIGTERM", () => process.exit(1));

/** Has `server` listen on a free port, and returns the port. */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return server.address().port;
}

export async function freePort() {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}

/** Starts a program, and waits until it listens on `port`. Its `log` is what it has printed. */
export async function launch(port, program, args, env = {}) {
  const child = spawn(program, args.map(String), { env: { ...process.env, ...env } });
  children.push(child);
  child.log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (child.log += text));
  for (let tries = 0; tries < 400 && child.exitCode === null; tries++) {
    const socket = connect(port, "127.0.0.1");
    const listens = await once(socket, "connect").then(() => true, () => false);
    socket.destroy();
    if (listens) return child;
    await sleep(50);
  }
  throw new Error(`${program} did not start:\n${child.log}`);
}

/** Starts the interop server with these settings. See server/src/settings.rs. */
export async function serve(program, settings, port, env) {
  port ??= await freePort();
  const child = await launch(port, program, [...settings, `--http=${port}`], env);
  return Object.assign(child, { url: `http://127.0.0.1:${port}/mcp` });
}

/** Ends the check, and says what it has shown. */
export function done(summary) {
  process.stdout.write(`${summary}\n`, () => process.exit(0));
}
