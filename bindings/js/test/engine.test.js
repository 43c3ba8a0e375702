import assert from "node:assert/strict";
import { test } from "node:test";
import { RapierEngine } from "../example/rapier.js";
import { crate, failure, floor, heard, near, play } from "./support.js";

const scene = { bodies: [floor, crate("low", 0), { ...crate("high", 0), pos: [0, 1.5, 0] }] };

test("Rapier runs a room: a ball takes the crates that it hits, and both peers end with one world", async (t) => {
  const engines = [new RapierEngine(), new RapierEngine()];
  const [network, host, player] = await play(t, { host: { scene, engine: engines[0] }, player: { scene: undefined, engine: engines[1] } });
  network.advance(3);
  host.grab("low");
  host.release("low");
  network.until(() => player.object("low").owner === "host");
  const contacts = heard(player, "contact");
  const ball = player.spawn({ name: "ball", sphere: 0.5, mass: 40, pos: [-4, 0.5, 0], angular_damping: 3, policy: "locked" });
  player.impulse(ball, [480, 0, 0]);
  network.until(() => player.object("low").mine, 2);
  network.until(() => ["low", "high"].every((name) => host.object(name).asleep && player.object(name).asleep));
  network.advance(1);

  assert.ok(host.object("low").pos[0] > 1);
  for (const name of ["low", "high"]) near(host.object(name).shown.pos, player.object(name).shown.pos, 0.005);
  const blow = contacts.find(({ a, b, began }) => began && String([a, b].sort()) === "ball,low");
  near(blow.normal, [blow.a === "ball" ? 1 : -1, 0, 0], 0.1);
  player.despawn(ball);
  network.advance(1);
  assert.deepEqual(engines.map(({ world }) => world.bodies.len()), [3, 3]);
});

test("an engine may refuse a body", async (t) => {
  const [, room] = await play(t, { a: { scene, engine: new RapierEngine() } });
  assert.throws(() => room.spawn({ name: "dot", point: true }), failure("invalid", /one box/));
  assert.equal(room.object("dot"), undefined);
});

test("an engine's faults reach the game, and not the other peers", async (t) => {
  const engine = new RapierEngine();
  const [network, room] = await play(t, { a: { scene, engine } });
  const ball = room.spawn({ sphere: 1, pos: [9, 50, 9] });
  const { state, step } = RapierEngine.prototype;

  engine.state = (id) => ({ ...state.call(engine, id), pos: [NaN, 0, 0] });
  assert.throws(() => network.advance(0.1), /NaN,0,0/);
  near(ball.pos, [9, 50, 9], 0.01);
  engine.state = state;

  engine.step = () => room.despawn(ball);
  assert.throws(() => network.advance(0.1), failure("busy"));
  engine.step = step;
  network.until(() => ball.pos[1] < 40);
});

test("only the bodies that an engine says have moved are read", async (t) => {
  const read = new Set();
  const still = { pos: [0, 0, 0], rot: [0, 0, 0, 1], vel: [0, 0, 0], spin: [0, 0, 0], asleep: true };
  const ids = new Map();
  const engine = {
    add: (id, { name }) => ids.set(name, id),
    remove() {},
    setState() {},
    state: (id) => read.add(id) && { ...still, asleep: id !== ids.get("high") },
    step() {},
    contacts: () => [],
    moved: () => [ids.get("high")],
  };
  const [network] = await play(t, { a: { scene, engine } });
  network.advance(1);
  read.clear();
  network.advance(1);
  assert.deepEqual([...read], [ids.get("high")]);
});
