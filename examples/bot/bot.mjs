// A bot in JavaScript, which plays through the line protocol of `peer join --json`.
// It takes a free car, puts a ball in front of itself and rams it, again and again.
//
//   node examples/bot/bot.mjs go run ./cmd/peer join ws://127.0.0.1:7400/yard \
//     --name bot --scene scenes/yard.json --loopback --json

import { spawn } from "node:child_process";
import process from "node:process";
import { createInterface } from "node:readline";

/** @typedef {[number, number, number]} Vec3 */
/** @typedef {{name: string, pos: Vec3, rot: [...Vec3, number], vel: Vec3, held: boolean}} Thing */
/**
 * @typedef {{event: "ready", name: string, room: string}
 *   | {event: "bodies", bodies: {name: string, vehicle?: object}[]}
 *   | {event: "state", objects: Thing[]}
 *   | {event: "revoked" | "error", message: string}} Line
 */

const [command, ...args] = process.argv.slice(2);
if (!command) {
  console.error("usage: node bot.mjs peer join URL --name NAME --json");
  process.exit(2);
}
const peer = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
peer.on("exit", (code) => process.exit(code ?? 1));

/** @param {object} op */
const send = (op) => peer.stdin.write(JSON.stringify(op) + "\n");

/** @type {string[]} */
let vehicles = [];
let car = "";
let ball = "";
let rolling = false;

/**
 * Returns the angle about y that a thing faces, from +z towards +x, which is its left.
 * @param {Thing} thing
 */
function heading({ rot: [x, y, z, w] }) {
  return Math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y));
}

/** @param {Thing[]} things */
function getIn(things) {
  const free = things.find((thing) => vehicles.includes(thing.name) && !thing.held);
  if (free) {
    car = free.name;
    send({ op: "enter", object: car });
    console.log(`driving ${car}`);
  }
}

/**
 * @param {Thing} me
 * @param {Thing | undefined} target
 */
function chase(me, target) {
  if (!target) {
    const pos = [me.pos[0] + 10 * Math.sin(heading(me) + 0.3), 2, me.pos[2] + 10 * Math.cos(heading(me) + 0.3)];
    send({ op: "spawn", body: { name: ball, sphere: 1, mass: 20, linear_damping: 1, pos } });
    return;
  }
  const bearing = Math.atan2(target.pos[0] - me.pos[0], target.pos[2] - me.pos[2]) - heading(me);
  const turn = Math.atan2(Math.sin(bearing), Math.cos(bearing));
  const throttle = Math.hypot(...me.vel) < 6 ? 0.6 : 0;
  send({ op: "drive", object: car, throttle, steer: Math.max(-1, Math.min(1, 2 * turn)) });

  const wasRolling = rolling;
  rolling = Math.hypot(target.vel[0], target.vel[2]) > 1;
  if (rolling && !wasRolling) console.log(`hit ${ball}`);
}

for await (const text of createInterface({ input: peer.stdout })) {
  /** @type {Line} */
  const line = JSON.parse(text);
  switch (line.event) {
    case "ready":
      ball = `${line.name}'s ball`;
      send({ op: "bodies" });
      break;
    case "bodies":
      vehicles = line.bodies.filter((body) => body.vehicle).map((body) => body.name);
      send({ op: "watch", hz: 10 });
      break;
    case "state": {
      const me = line.objects.find((thing) => thing.name === car);
      if (me) chase(me, line.objects.find((thing) => thing.name === ball));
      else getIn(line.objects);
      break;
    }
    case "revoked":
    case "error":
      console.error(line.message);
      car = "";
  }
}
