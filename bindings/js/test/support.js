import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { BatonError, simulate } from "@baton/baton";

export const floor = { name: "floor", box: [400, 1, 400], mass: 0, pos: [0, -0.5, 0] };
export const car = { name: "car", box: [1.8, 0.6, 4], mass: 1200, pos: [0, 1, 0], vehicle: { seats: [[0.4, 1, -1]] } };
export const crate = (name, x, z = 0) => ({ name, box: [1, 1, 1], mass: 10, pos: [x, 0.5, z] });
export const yard = { bodies: [floor, car, crate("crate", 10), crate("other", 20)], values: { round: 1 } };

/** Returns a simulated network with ready rooms, each of which has the options that go with its name. */
export async function play(t, peers = { a: {}, b: {} }, options = { link: { delay: 0.03, jitter: 0.005, loss: 0.02 } }) {
  const network = await simulate(options);
  t.after(() => network.close());
  const rooms = Object.entries(peers).map(([name, more]) => network.join({ name, scene: yard, ...more }));
  network.until(() => rooms.every((room) => room.ready && room.peers.length === rooms.length));
  return [network, ...rooms];
}

/** Returns a list that a room's events of one kind are added to. */
export function heard(room, kind) {
  const events = [];
  room.on(kind, (event) => events.push(event));
  return events;
}

export function near(actual, expected, within) {
  const apart = Math.hypot(...expected.map((x, i) => actual[i] - x));
  assert.ok(apart <= within, `${[...actual]} is ${apart} from ${[...expected]}`);
}

/** Returns a check for assert.throws and assert.rejects. */
export const failure = (code, message = /./) => (error) => {
  assert.ok(error instanceof BatonError && error instanceof Error, error);
  assert.equal(error.code, code, error.message);
  assert.match(error.message, message);
  return true;
};

/** Waits in real time for a function to give something true, and returns it. */
export async function until(done, seconds = 60) {
  for (const deadline = Date.now() + 1000 * seconds; Date.now() < deadline; await setTimeout(25)) {
    const result = await done();
    if (result) return result;
  }
  assert.fail(`never so: ${done}`);
}

/** The folder of the programs peer and signal, without which the tests on real networks are skipped. */
const programs = process.env.BATON_PROGRAMS;
export const needsPrograms = { skip: !programs && "set BATON_PROGRAMS to a folder with peer and signal" };

function start(t, program, ...args) {
  const child = spawn(path.join(programs, program), args, { stdio: "pipe" });
  child.stdin.on("error", () => {}); // It may be killed while a test still asks it something.
  createInterface({ input: child.stderr }).on("line", (line) => program === "peer" && t.diagnostic(`peer: ${line}`));
  t.after(() => child.kill("SIGKILL"));
  return child;
}

export async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a signal server, and returns its URL. */
export async function startSignal(t) {
  const address = `127.0.0.1:${await freePort()}`;
  start(t, "signal", "--listen", address);
  await until(() => fetch(`http://${address}/healthz`).then(({ ok }) => ok, () => false));
  return `ws://${address}`;
}

/** Starts a native peer, and returns the events that it has printed and functions to use it. */
export async function startNative(t, url, ...flags) {
  const child = start(t, "peer", "join", url, "--name", "native", "--json", ...flags);
  const events = [];
  createInterface({ input: child.stdout }).on("line", (line) => {
    events.push(JSON.parse(line));
    if (/^{"event":"(error|left|owner","object":"car)"/.test(line)) t.diagnostic(`peer: ${line}`);
  });
  const native = {
    events,
    saw: (kind, fields = {}) => events.find((e) => e.event === kind && Object.entries(fields).every(([key, value]) => e[key] === value)),
    send: (op) => child.stdin.write(`${JSON.stringify(op)}\n`),
    async state() {
      const from = events.length;
      native.send({ op: "state" });
      return until(() => events.slice(from).find((e) => e.event === "state"));
    },
    object: async (name) => (await native.state()).objects.find((object) => object.name === name),
  };
  await until(() => native.saw("ready"));
  return native;
}
