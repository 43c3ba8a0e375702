// Plays bots in a room. Each is a peer of its own, with WebRTC links like a page's.
//
//   node bots.mjs ws://127.0.0.1:7401/royale --count 5 --code K7QX2M

import process from "node:process";
import { parseArgs } from "node:util";
import { join, loadScene } from "@baton/baton";
import { Bot, botName } from "./game/bot.js";
import { ROOM_SIZE, SETTINGS, nickname } from "./game/world.js";

const FRAME_RATE = 20;

const { values: flags, positionals: [url] } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: "string", default: "7" },
    first: { type: "string", default: "0" },
    code: { type: "string" },
    lan: { type: "boolean", default: false },
  },
});

if (!url || !(Number(flags.count) >= 1) || !(Number(flags.first) >= 0)) {
  console.error("Usage: node bots.mjs URL [--count N] [--first N] [--code CODE] [--lan]");
  process.exit(2);
}

const scene = await loadScene(new URL("build/level/island.json", import.meta.url));
/** @type {Bot[]} */
const bots = [];
let frames = 0;
const timer = setInterval(() => {
  frames++;
  for (const bot of bots) {
    bot.room.update();
    if (!bot.room.closed) bot.update();
  }
}, 1000 / FRAME_RATE);

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, async () => {
    clearInterval(timer);
    await Promise.all(bots.map((bot) => bot.room.leave()));
    process.exit();
  });
}

const request = flags.code ? { code: flags.code } : { match: ROOM_SIZE };
for (let i = 0; i < Number(flags.count); i++) {
  const name = botName(Number(flags.first) + i);
  bots.push(new Bot(await join(url, { ...SETTINGS, ...request, scene, name, loopback: !flags.lan }), scene));
}
const { room } = bots[0];
console.log(`${bots.length} bots are in room ${room.code}.`);

// Each round's result comes with whether this machine kept up.
const sample = () => ({ frames, ms: performance.now(), cpu: process.cpuUsage() });
let start = sample();
room.on("value", ({ key, value: round }) => {
  if (key !== "round") return;
  if (round.end) {
    const [ms, { user, system }] = [performance.now() - start.ms, process.cpuUsage(start.cpu)];
    const pace = `${(((frames - start.frames) * 1000) / ms).toFixed(1)} of ${FRAME_RATE} frames a second`;
    const cost = `${((user + system) / ms / 10 / bots.length).toFixed(1)}% of a core each`;
    console.log(`Round ${round.number}, ${room.peers.length} players: ${nickname(round.winner ?? "the storm")} won. Bots had ${pace}, on ${cost}.`);
  }
  start = sample();
});
