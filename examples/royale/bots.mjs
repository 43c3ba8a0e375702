// Plays bots in a room. Each is a peer of its own, with WebRTC links like a page's.
//
//   node bots.mjs ws://127.0.0.1:7401/royale --count 5 --code K7QX2M

import process from "node:process";
import { setInterval } from "node:timers";
import { parseArgs } from "node:util";
import { join, loadScene } from "@baton/baton";
import { Bot, botName } from "./game/bot.js";
import { ROOM_SIZE, SETTINGS } from "./game/world.js";

const { values: flags, positionals: [url] } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: "string", default: "7" },
    first: { type: "string", default: "0" },
    code: { type: "string" },
    lan: { type: "boolean", default: false },
  },
});

const scene = await loadScene(new URL("build/level/island.json", import.meta.url));
/** @type {Bot[]} */
const bots = [];
setInterval(() => {
  for (const bot of bots) {
    bot.room.update();
    if (!bot.room.closed) bot.update();
  }
}, 1000 / 20);

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => Promise.all(bots.map(({ room }) => room.leave())).then(() => process.exit()));
}

const request = flags.code ? { code: flags.code } : { match: ROOM_SIZE };
for (let i = 0; i < Number(flags.count); i++) {
  const room = await join(url, { ...SETTINGS, ...request, scene, name: botName(Number(flags.first) + i), loopback: !flags.lan });
  bots.push(new Bot(room, scene));
}
console.log(`${bots.length} bots are in room ${bots[0]?.room.code}.`);
