// Makes the level, and serves the game with a signal server and bots. It runs no part of the game itself.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import process from "node:process";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import sirv from "sirv";
import { ROOM_SIZE } from "./game/world.js";
import { makeLevel } from "./level.mjs";

const USAGE = `Usage: npm start -- [flags]
  --bots N      Bots in the first quick match (default 7)
  --seconds N   How long the storm takes to close (default 120)
  --port N      The page's port (default 7410). The signal server has the next.
  --lan         Let other machines on the network play, not only this one`;

/** One process runs so many bots. More would not fit in one core. */
const BOTS_EACH = 8;

const FOLDERS = {
  "/page/": "page",
  "/game/": "game",
  "/level/": "build/level",
  "/modules/baton/": "node_modules/@baton/baton",
  "/modules/three/": "node_modules/three",
  "/modules/font/": "node_modules/@fontsource/lilita-one",
};

function readFlags() {
  const { values } = parseArgs({
    options: { bots: { type: "string" }, seconds: { type: "string" }, port: { type: "string" }, lan: { type: "boolean" }, help: { type: "boolean" } },
  });
  if (values.help) {
    console.log(USAGE);
    process.exit();
  }
  /** @type {(name: "bots" | "seconds" | "port", usual: number, least: number, most: number) => number} */
  const whole = (name, usual, least, most) => {
    const value = Number(values[name] ?? usual);
    if (Number.isInteger(value) && value >= least && value <= most) return value;
    throw new Error(`--${name} must be a whole number from ${least} to ${most}`);
  };
  return { bots: whole("bots", 7, 0, ROOM_SIZE - 1), seconds: whole("seconds", 120, 10, 590), port: whole("port", 7410, 1, 65534), lan: values.lan };
}

/** Runs a program. When either it or this one ends, so does the other. @param {string[]} command */
function start(...[program, ...args]) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => child.kill());
  child.on("exit", (code) => process.exit(code ?? 1));
  return child;
}

async function serve() {
  const { bots, seconds, port, lan } = readFlags();
  const host = lan ? "0.0.0.0" : "127.0.0.1";
  process.chdir(fileURLToPath(new URL(".", import.meta.url)));
  await makeLevel("build/level", seconds);
  execFileSync("go", ["build", "-o", "build/", "../../cmd/signal"], { stdio: "inherit" });
  start("build/signal", "--listen", `${host}:${port + 1}`, "--log-level", "warn");
  while (!(await fetch(`http://127.0.0.1:${port + 1}/healthz`).catch(() => false))) await setTimeout(50);

  const folders = Object.entries(FOLDERS).map(([prefix, folder]) => ({ prefix, send: sirv(folder, { dev: true, etag: true }) }));
  const server = createServer((request, response) => {
    const url = request.url?.replace(/^\/(\?|$)/, "/page/$1") ?? "";
    if (url === "/config.json") return response.end(JSON.stringify({ signalPort: port + 1 }));
    const folder = folders.find(({ prefix }) => url.startsWith(prefix));
    if (!folder) return response.writeHead(404).end();
    folder.send(Object.assign(request, { url: url.slice(folder.prefix.length - 1) }), response);
  });
  await once(server.listen(port, host), "listening");

  for (let first = 0; first < bots; first += BOTS_EACH) {
    const flags = ["--first", String(first), "--count", String(Math.min(BOTS_EACH, bots - first)), ...(lan ? ["--lan"] : [])];
    const { stdout } = start(process.execPath, "bots.mjs", `ws://127.0.0.1:${port + 1}/royale`, ...flags);
    await once(createInterface(stdout).on("line", console.log), "line");
  }
  for (const card of Object.values(networkInterfaces()).flat()) {
    if (card?.family === "IPv4" && (lan || card.internal)) console.log(`Play at http://${card.address}:${port}/`);
  }
}

process.setMaxListeners(ROOM_SIZE);
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit());
await serve().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
