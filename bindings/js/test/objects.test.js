import assert from "node:assert/strict";
import { test } from "node:test";
import { car, crate, failure, floor, heard, near, play } from "./support.js";

const person = (name, x) => ({ name, capsule: { radius: 0.3, length: 1.2 }, mass: 80, pos: [x, 0.9, -10], character: {}, policy: "locked" });

test("a car is driven on one peer and shown on another", async (t) => {
  const [network, a, b] = await play(t);
  const owners = heard(b, "owner");
  a.enter("car");
  a.drive("car", { throttle: 1, steer: 0.1 });
  network.advance(2);

  const seen = b.object("car");
  assert.deepEqual([seen.owner, seen.held, seen.mine, a.object("car").mine], ["a", true, false, true]);
  assert.deepEqual(owners.findLast((e) => e.object === "car"), { object: "car", owner: "a", held: true });
  assert.ok(seen.shown.pos[2] > 5 && seen.shown.pos[2] < seen.pos[2] && seen.shown.time < b.frameTime);
  near(seen.vel, a.object("car").vel, 1);
  near(Object.values(seen.controls), [1, 0.1, 0], 0.02);
  near(b.poses.subarray(7 * seen.id), [...seen.shown.pos, ...seen.shown.rot], 1e-5);
  near(b.poses.subarray(7 * b.object("floor").id), [0, -0.5, 0, 0, 0, 0, 1], 0);
  assert.deepEqual(a.object("car").wheels.map(({ grounded, pos }) => [grounded, pos[0] > 0, pos[2] > 0]), [
    [true, true, true], [true, false, true], [true, true, false], [true, false, false],
  ]);
  assert.deepEqual(a.object("crate").wheels, []);
  assert.throws(() => b.enter("car"), failure("taken"));

  a.exit("car");
  network.until(() => !seen.held);
});

test("the loser of a race for a seat is told", async (t) => {
  const [network, a, b] = await play(t);
  const lost = [heard(a, "revoked"), heard(b, "revoked")];
  a.enter("car");
  b.enter("car");
  network.advance(1);
  assert.deepEqual(lost.flat().map(({ object, owner }) => [object, owner]), [["car", a.object("car").owner]]);
});

test("objects come and go, and a gone one keeps its values", async (t) => {
  const [network, a, b] = await play(t);
  const [spawned, despawned] = [heard(b, "spawned"), heard(b, "despawned")];
  const before = a.objects;
  const ball = a.spawn({ sphere: 0.5, pos: [0, 0.5, 30], data: "gold" });
  assert.equal(a.object("a-1"), ball);
  assert.deepEqual([before.length, a.objects.length], [4, 5]);
  near(a.poses.subarray(7 * ball.id), [0, 0.5, 30], 1e-3);
  network.until(() => spawned.length > 0);
  assert.deepEqual(spawned, [{ object: "a-1" }]);

  const seen = b.object("a-1");
  a.despawn(ball);
  assert.deepEqual([ball.gone, a.object("a-1")], [true, undefined]);
  const namesake = a.spawn({ name: "a-1", box: [1, 1, 1], pos: [0, 0.5, 40] });
  assert.throws(() => a.despawn(ball), failure("unknown", /no longer/));
  network.until(() => despawned.length === 1 && spawned.length === 2);
  a.spawn(crate("reuses the ID", 30));
  network.advance(1);
  assert.deepEqual([seen.gone, seen.data, seen.body.sphere, seen.body.mass], [true, "gold", 0.5, 1]);
  near(seen.pos, [0, 0.5, 30], 0.01);
  near(b.object("a-1").pos, namesake.pos, 0.01);
  assert.equal(a.object("reuses the ID").id, ball.id);
});

test("an object that came and went unseen is not reported", async (t) => {
  const [network, a] = await play(t, { a: {} });
  const [spawned, despawned] = [heard(a, "spawned"), heard(a, "despawned")];
  a.despawn(a.spawn(crate("bullet", 0, 9)));
  a.despawn("crate");
  a.spawn(crate("crate", 0, 9));
  network.advance(0.5);
  assert.deepEqual([spawned, despawned], [[{ object: "crate" }], [{ object: "crate" }]]);
});

test("poses survive the growth of the room and of Go's memory", async (t) => {
  const [network, a] = await play(t, { a: { engine: "none", scene: undefined } });
  const first = a.spawn({ point: true, pos: [1, 2, 3] });
  const { poses } = a;
  const many = Array.from({ length: 3000 }, (_, x) => a.spawn({ point: true, pos: [x, 0, 0] }));
  network.advance(0.1);
  near(poses.subarray(7 * first.id), [1, 2, 3], 0);
  for (const [x, object] of many.entries()) assert.equal(a.poses[7 * object.id], x);
});

test("set changes only what it is given", async (t) => {
  const [network, a, b] = await play(t);
  a.grab("crate");
  a.set("crate", { pos: [5, 0.5, 5], teleport: true, state: 7 });
  network.until(() => a.object("crate").asleep);
  a.set("crate", { data: new Uint8Array([0, 255, 128]) });
  assert.ok(a.object("crate").asleep);
  network.advance(1);
  const seen = b.object("crate");
  near(seen.shown.pos, [5, 0.5, 5], 0.01);
  assert.deepEqual([seen.state, [...seen.bytes], seen.json], [7, [0, 255, 128], undefined]);
  a.set("crate", { data: { ammo: 3 } });
  network.until(() => seen.json?.ammo === 3);
  a.release("crate");
  network.until(() => !seen.held);
});

test("a game with no physics moves things itself", async (t) => {
  const [network, a, b] = await play(t, { a: { engine: "none" }, b: { engine: "none" } });
  const cursor = a.spawn({ name: "cursor", point: true, policy: "locked" });
  const start = network.time;
  network.advance(2, () => {
    a.update();
    a.move(cursor, { pos: [3 * (network.time - start), 5, 0] });
  });
  near(b.object("cursor").vel, [3, 0, 0], 0.1);
  near(b.object("car").pos, car.pos, 0.01);
});

test("a character walks, jumps and sits", async (t) => {
  const [network, a, b] = await play(t);
  const me = a.spawn(person("me", 0));
  a.walk(me, { vel: [2, 0, 0], crouch: true });
  network.advance(1);
  assert.deepEqual([me.grounded, me.ground?.name, me.gait], [true, "floor", { vel: [2, 0, 0], turn: 0, crouch: true }]);
  near(b.object("me").vel, [2, 0, 0], 0.1);
  for (const leap of [() => a.jump(me, 4), () => a.walk(me, { jump: 4 })]) {
    leap();
    network.until(() => !me.grounded, 0.2);
    network.until(() => me.grounded);
  }

  const [attached, detached] = [heard(b, "attached"), heard(b, "detached")];
  a.sit(me, "car", 0);
  network.until(() => attached.length > 0);
  assert.deepEqual([attached, b.object("me").parent, b.object("me").seat], [[{ object: "me", parent: "car" }], b.object("car"), 0]);
  a.attach(me, a.object("crate"), { pos: [0, 2, 0] });
  network.advance(1);
  near(b.object("me").shown.pos, [10, 2.5, 0], 0.02);
  assert.equal(me.seat, undefined);
  a.detach(me);
  network.until(() => detached.length > 0 && !me.parent);
});

test("each kind of push moves what it should", async (t) => {
  const pushes = {
    impulse: (a) => a.impulse("crate", [0, 0, 50]),
    push: (a) => a.push("crate", { impulse: [0, 0, 50], at: [10, 0.5, 0] }),
    force: (a) => a.force("crate", { force: [0, 0, 100] }),
    blast: (a) => a.blast([10, 0.5, -2], 5, 100),
  };
  for (const [name, push] of Object.entries(pushes)) {
    const [network, a, b] = await play(t);
    push(a);
    network.advance(1);
    assert.ok(b.object("crate").pos[2] > 0.5, name);
    near(b.object("other").pos, [20, 0.5, 0], 0.01);
  }
});

test("joints are made, read and removed", async (t) => {
  const [network, a, b] = await play(t);
  const removed = heard(b, "joint_removed");
  const rope = { type: "distance", to: "other", limits: [0, 12] };
  a.joint("crate", "rope", rope);
  network.until(() => b.object("crate").joints.rope);
  assert.deepEqual(b.object("crate").joints, { rope });
  a.joint("crate", "rope", null);
  network.until(() => removed.length > 0);
  assert.deepEqual(removed, [{ object: "crate", id: "rope" }]);
});

test("a shot is cast by the shooter and checked by the target", async (t) => {
  const [network, a, b] = await play(t);
  b.walk(b.spawn(person("target", 0)), { vel: [5, 0, 0] });
  network.advance(1.5);
  const [x, y] = a.object("target").shown.pos;
  const hit = a.cast([x, y, -20], [x, y, -5]);
  assert.equal(hit.object, a.object("target"));
  near([...hit.normal, hit.share], [0, 0, -1, 9.7 / 15], 0.02);
  network.advance(0.3);
  assert.deepEqual([b.wasAt("target", hit.pos, hit.time, 0.1), b.wasAt("target", hit.pos, b.time, 0.1)], [true, false]);

  assert.equal(a.cast([10, 1.2, -5], [10, 1.2, 5]), undefined);
  assert.equal(a.cast([10, 1.2, -5], [10, 1.2, 5], { sphere: 0.3 }).object.name, "crate");
  assert.equal(a.cast([10, 5, 0], [10, -5, 0], { ignore: [a.object("crate")] }).object.name, "floor");
  assert.deepEqual(a.overlap([15, 0.5, 0], { box: [12, 4, 1], ignore: ["floor"] }).map(({ name }) => name).sort(), ["crate", "other"]);
});

test("contacts are reported while somebody listens", async (t) => {
  const [network, a] = await play(t, { a: { scene: { bodies: [floor] } } });
  const contacts = [];
  const stop = a.on("contact", (contact) => contacts.push(contact));
  a.spawn({ name: "ball", sphere: 0.5, mass: 2, pos: [0, 2.5, 0] });
  network.advance(1);
  const [{ a: first, b: second, began, mine, pos, impulse }] = contacts;
  assert.deepEqual([[first, second].sort(), began, mine], [["ball", "floor"], true, true]);
  near(pos, [0, 0, 0], 0.15);
  assert.ok(impulse > 1);

  stop();
  contacts.length = 0;
  a.spawn({ sphere: 0.5, pos: [5, 1, 0] });
  network.advance(1);
  assert.deepEqual(contacts, []);
});

test("what is far from the focus is out of interest", async (t) => {
  const scene = { bodies: [floor, crate("near", 0), crate("far", 150)] };
  const [network, , b] = await play(t, { a: { scene, cellSize: 16, minHosts: 1, fitness: 1 }, b: { scene: undefined, fitness: 0, focus: [0, 0, 0] } });
  network.advance(2);
  assert.deepEqual([b.cellSize, b.hosts, b.object("near").inInterest, b.object("far").inInterest], [16, ["a"], true, false]);
  b.focus([150, 0, 0]);
  network.until(() => b.object("far").inInterest && !b.object("near").inInterest);
});
