// Plays one round on the simulated network, and prints what it cost.
//
//   npm run measure -- --players 100 --seconds 120 --seed 1

import process from "node:process";
import { parseArgs } from "node:util";
import { all } from "../game/world.js";
import { Match, setUp } from "./match.mjs";

const { values: flags } = parseArgs({
  options: { players: { type: "string", default: "100" }, seconds: { type: "string", default: "120" }, seed: { type: "string", default: "1" } },
});
const STRETCH = 5; // seconds

const match = new Match(await setUp({ seconds: Number(flags.seconds), seed: Number(flags.seed) }));
match.fill(Number(flags.players));
const rooms = match.bots.map(({ room }) => room);

const sample = () => ({
  time: match.network.time,
  cpu: (process.cpuUsage().user + process.cpuUsage().system) / 1e6,
  sent: rooms.map(({ name }) => match.network.traffic(name).bytes),
});

/** @type {(label: string, from: ReturnType<typeof sample>, to: ReturnType<typeof sample>) => void} */
function report(label, from, to) {
  const seconds = to.time - from.time;
  const rates = to.sent.map((bytes, i) => Math.round(((bytes - from.sent[i]) * 8) / 1000 / seconds)).sort((a, b) => a - b);
  const [median, most, mean] = [rates[rates.length >> 1], rates.at(-1), Math.round(rates.reduce((a, b) => a + b) / rates.length)];
  const cpu = ((100 * (to.cpu - from.cpu)) / seconds / rooms.length).toFixed(1);
  console.log(`${label}: upload in kbit/s: median ${median}, mean ${mean}, most ${most}; CPU ${cpu}% of a core each`);
}

const first = sample();
while (!match.round?.end) {
  const before = sample();
  for (let i = 0; i < STRETCH && !match.round?.end; i++) await match.play(1);
  report(`${Math.round(match.round?.age ?? 0)} s, ${all(rooms[0], "player").length} alive`, before, sample());
}
report("The whole round", first, sample());

await match.play(3);
const faults = match.audit();
const kills = match.outs.filter(({ by }) => by).length;
console.log(`${match.drops} drops, ${kills} kills, ${match.outs.length - kills} lost to the storm, ${match.takers.size} pieces of loot taken.`);
console.log(`The winner is ${match.round.winner ?? "nobody"}. ${Math.round(process.memoryUsage().rss / 1e6)} MB in all. ${faults.length} faults.`);
for (const fault of faults.slice(0, 20)) console.log(fault);
process.exitCode = faults.length ? 1 : 0;
