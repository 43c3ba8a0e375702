import assert from "node:assert/strict";
import { test } from "node:test";
import { simulate } from "@baton/baton";
import { crate, failure, floor, heard, near, play, yard } from "./support.js";

test("messages arrive in order, as text, bytes or JSON", async (t) => {
  const [network, a, b, c] = await play(t, { a: {}, b: {}, c: {} });
  const [toB, toC] = [heard(b, "message"), heard(c, "message")];
  const everyByte = Uint8Array.from({ length: 60 << 10 }, (_, i) => i);
  a.send("\ufeffhé \0 </script> 😀");
  a.send({ shot: [1, 2] }, "b");
  a.send(everyByte, "b");
  a.send(new Float32Array([0, 1.5]).subarray(1), "b");
  a.send("", "b");
  network.until(() => toB.length === 5);
  assert.deepEqual([toB[0].from, toB[0].data, toB[0].json], ["a", "\ufeffhé \0 </script> 😀", undefined]);
  assert.deepEqual([toB[1].json, toB[2].bytes, new Float32Array(toB[3].bytes.buffer)[0], toB[4].data], [{ shot: [1, 2] }, everyByte, 1.5, ""]);
  assert.equal(toC.length, 1);
});

test("a question is answered, or fails with the cause", async (t) => {
  const [network, a, b] = await play(t);
  b.on("asked", ({ from, json, answer }) => json && answer({ from, twice: 2 * json }));
  const answered = a.ask("b", 21);
  const ignored = assert.rejects(a.ask("b", "not JSON", 0.5), failure("timeout"));
  network.advance(1);
  assert.deepEqual((await answered).json, { from: "a", twice: 42 });
  await ignored;
  await assert.rejects(a.ask("nobody", "hello"), failure("unknown"));
});

test("values are shared, and what is cached stays fresh", async (t) => {
  const [network, a, b] = await play(t);
  const changes = heard(b, "value");
  assert.deepEqual([b.values.get("round"), b.values.get("score"), b.playerValues("a").get("team")], [1, undefined, undefined]);
  a.playerValues().put("team", { colour: "red" });
  a.values.put("round", undefined);
  for (const room of [a, b]) room.values.add("score", 2);
  assert.deepEqual([a.values.get("round"), b.values.get("score")], [undefined, 2]);
  network.advance(1);
  assert.deepEqual([b.values.get("round"), b.values.get("score"), b.values.all()], [undefined, 4, { score: 4 }]);
  assert.deepEqual(b.playerValues("a").get("team"), { colour: "red" });
  assert.deepEqual(changes.find(({ key }) => key === "team"), { key: "team", value: { colour: "red" }, player: "a", peer: "a" });
  assert.throws(() => a.playerValues().add("team", 1), failure("unsuitable"));
});

test("one taker gets the loot", async (t) => {
  const scene = { bodies: [floor, { ...crate("loot", 0), data: "rifle" }] };
  const [network, ...rooms] = await play(t, { a: { scene }, b: { scene }, c: { scene } });
  const [taken, loot] = [heard(rooms[0], "taken"), rooms[0].object("loot")];
  const takes = rooms.map((room) => room.take("loot"));
  network.advance(3);
  const won = await Promise.all(takes);
  assert.deepEqual(taken.map(({ object, peer, data }) => [object, peer, data]), rooms.filter((_, i) => won[i]).map(({ name }) => ["loot", name, "rifle"]));
  assert.equal(taken.length, 1);
  assert.equal(await rooms[0].take(loot), false);
});

test("a saved room starts another", async (t) => {
  const [network, a, b] = await play(t);
  b.grab("crate");
  b.set("crate", { pos: [3, 0.5, 9], data: new Uint8Array([255]) });
  b.values.put("round", 2);
  network.advance(1);
  const saving = a.save();
  network.advance(1);
  const [, resumed] = await play(t, { resumed: { scene: await saving } });
  near(resumed.object("crate").pos, [3, 0.5, 9], 0.01);
  assert.deepEqual([resumed.values.get("round"), [...resumed.object("crate").bytes]], [2, [255]]);
});

test("grant decides who may have an object", async (t) => {
  const asked = [];
  const grant = (object, peer) => asked.push(object.name) && peer === "friend";
  const [network, a, friend, stranger] = await play(t, { a: { grant }, friend: {}, stranger: {} });
  a.grab(a.spawn({ ...crate("mine", 30), policy: "request" }));
  network.advance(1);
  const refusals = heard(stranger, "revoked");
  stranger.grab("mine");
  network.until(() => refusals.length > 0);
  friend.grab("mine");
  network.until(() => friend.object("mine").mine);
  assert.deepEqual([...new Set(asked)], ["mine"]);
});

test("a validator convicts a cheat, whom the hosts remove", async (t) => {
  const validator = (object, move) => (object.name === "crate" && move.to?.pos[1] > 20 ? "flight" : move.rule);
  const options = { validator, rules: { maxSpeed: 80 } };
  const [network, a, b, c, cheat] = await play(t, { a: options, b: options, c: options, cheat: options });
  const [violations, removed, closed] = [heard(a, "violation"), heard(a, "removed"), heard(cheat, "closed")];
  for (const room of [a, b, c]) room.on("convicted", ({ peer, voters }) => voters.length > 1 && room.remove(peer));
  assert.equal(cheat.rules.maxSpeed, 80);
  network.advance(2);
  cheat.grab("crate");
  cheat.set("crate", { vel: [0, 70, 0] });
  network.until(() => cheat.closed && removed.length > 0);
  assert.deepEqual([violations[0].peer, violations[0].rule, removed[0].peer, closed[0].error.code], ["cheat", "flight", "cheat", "removed"]);
});

test("onTick runs once a tick, and may act", async (t) => {
  const times = [];
  const network = await simulate({ frameRate: 10 });
  t.after(() => network.close());
  const room = network.join({ name: "a", tickRate: 50, onTick: () => times.push(room.time) && room.values.add("ticks", 1) });
  network.until();
  network.advance(1);
  assert.ok(times.length >= 50);
  assert.equal(room.values.get("ticks"), times.length);
  for (let i = 1; i < times.length; i++) near([times[i] - times[i - 1]], [1 / room.tickRate], 1e-6);
});

test("a peer that leaves is seen to, and can still be read", async (t) => {
  const [network, a, b] = await play(t);
  const [left, closed, seat] = [heard(b, "left"), heard(a, "closed"), a.object("car")];
  a.enter(seat);
  network.advance(1);
  const pending = assert.rejects(a.ask("b", "unanswered"), failure("closed"));
  a.playerValues().put("score", 3);
  const leaving = a.leave();
  assert.deepEqual([a.ready, a.closed], [false, false]);
  network.advance(2);
  await Promise.all([leaving, a.leave(), pending]);
  assert.deepEqual([left, closed, network.rooms], [[{ peer: "a" }], [{ error: undefined }], [b]]);
  assert.deepEqual([a.closed, a.ready, a.time > 1, a.peers.includes("a"), seat.gone, b.object("car").owner], [true, false, true, true, true, "b"]);
  near(a.poses.subarray(7 * seat.id), seat.shown.pos, 1e-5);
  assert.deepEqual([a.values.get("round"), a.playerValues().all()], [1, { score: 3 }]);
  a.update();
  assert.throws(() => a.enter(seat), failure("closed"));
});

test("a peer that is away does not host", async (t) => {
  const [network, a, b] = await play(t);
  network.until(() => b.hosts.length === 2);
  a.setAway(true);
  network.until(() => String(b.hosts) === "b");
});

test("the network crashes, cuts and heals", async (t) => {
  const [network, a, b, c] = await play(t, { a: {}, b: {}, c: {} }, {});
  network.setLink({ delay: 0.1 }, "a", "b");
  b.setLink({ delay: 0.05 });
  network.advance(5);
  near([a.stats().links.find(({ peer }) => peer === "b").rtt], [0.22], 0.04);
  assert.equal(network.traffic("a").bytes, network.traffic("a", "b").bytes + network.traffic("a", "c").bytes);
  assert.ok(network.traffic("a", "b").datagrams > 0);

  for (const split of [() => network.partition(["c"]), () => ["a", "b"].forEach((name) => network.cut(name, "c"))]) {
    split();
    network.until(() => a.peers.length === 2 && c.peers.length === 1);
    network.heal();
    network.until(() => a.peers.length === 3 && c.peers.length === 3);
  }
  network.crash("c");
  network.advance(0.5);
  assert.deepEqual([c.closed, a.peers], [true, ["a", "b", "c"]]);
  network.until(() => a.peers.length === 2);
  assert.throws(() => network.until(() => false, 0.1), failure("timeout"));
});

test("a run repeats from its seed", async (t) => {
  async function run(seed) {
    const [network, a, b] = await play(t, undefined, { seed, link: { delay: 0.05, jitter: 0.02, loss: 0.1 } });
    a.enter("car");
    a.drive("car", { throttle: 1 });
    network.advance(2);
    return [b.object("car").shown, network.traffic("a")];
  }
  assert.deepEqual(await run(7), await run(7));
  assert.notDeepEqual(await run(7), await run(8));
});

test("bad calls throw errors that name the cause", async (t) => {
  const [network, a] = await play(t);
  const loop = {};
  loop.loop = loop;
  a.enter("car");
  for (const [call, code, message] of [
    [() => a.drive("car", { throtle: 1 }), "invalid", /did you mean "throttle"/],
    [() => a.drive("car", { throttle: NaN }), "invalid", /throttle.*NaN/],
    [() => a.drive("car", { throttle: 2 }), "range", /2/],
    [() => a.enter("crate"), "unsuitable", /crate/],
    [() => a.enter("bus"), "unknown", /bus/],
    [() => a.enter(a.object("bus")), "invalid", /undefined/],
    [() => a.impulse("crate", { x: 1, y: 2, z: 3 }), "invalid", /list of 3 numbers/],
    [() => a.spawn(crate("car", 0)), "name_taken", /car/],
    [() => a.spawn({ box: [1, 1] }), "invalid", /box/],
    [() => a.spawn(), "invalid", /object/],
    [() => a.send(new Uint8Array(70_000)), "range", /70000/],
    [() => a.send(loop), "invalid", /circular/],
    [() => a.send(undefined), "invalid", /undefined/],
    [() => a.send("secret", a.object("floor").owner), "unknown", /empty name/],
    [() => a.values.put("round", NaN), "invalid", /NaN/],
    [() => a.values.put("big", 1n), "invalid", /BigInt/],
    [() => a.on("join", () => {}), "invalid", /joined/],
    [() => a.changeRoom({ closed: true }), "unsuitable", /simulated/],
    [() => network.join({ name: "c", tickrate: 30 }), "invalid", /did you mean "tickRate"/],
    [() => network.join({ name: "c", fitness: 2 }), "range", /fitness/],
    [() => network.join({ name: "c", engine: {} }), "invalid", /no method add/],
    [() => network.join({ name: "c", scene: "yard.json" }), "invalid", /loadScene/],
    [() => network.join({}), "invalid", /name/],
    [() => network.join({ name: "late", scene: yard }).enter("car"), "not_ready", /ready/],
    [() => network.setLink({ delay: 80 }), "range", /seconds/],
    [() => network.advance(NaN), "range", /NaN/],
  ]) {
    assert.throws(call, failure(code, message), String(call));
  }
});

test("a listener that throws costs the others nothing", async (t) => {
  const [network, a, b] = await play(t, undefined, {});
  b.on("message", ({ data }) => data === "first" && network.advance(1));
  const messages = heard(b, "message");
  a.send("first");
  a.send("second");
  assert.throws(() => network.advance(1), failure("busy"));
  assert.deepEqual(messages.map(({ data }) => data), ["first", "second"]);
  const before = network.time;
  network.advance(0.5);
  near([network.time - before], [0.5], 0.02);
});
