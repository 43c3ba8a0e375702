// Real WebRTC from Node. Every URL is a loopback one, which keeps the links on loopback too.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import { join, listRooms } from "@baton/baton";
import { failure, floor, freePort, heard, needsPrograms, startNative, startSignal, until, yard } from "./support.js";

async function enter(t, url, options) {
  const room = await join(url, options);
  t.after(() => room.leave());
  return room;
}

test("a program plays beside a native peer, adds no globals, and exits by itself", needsPrograms, async (t) => {
  const url = `${await startSignal(t)}/yard`;
  await enter(t, url, { name: "founder", scene: yard });
  const native = await startNative(t, url, "--loopback");
  const game = `
    const globals = new Set(Object.getOwnPropertyNames(globalThis));
    const { join } = await import("@baton/baton");
    const room = await join(process.argv[1], { name: "js" });
    // On a busy machine a long stall can cost it the seat, so it takes that in every frame.
    const frames = setInterval(() => {
      room.update();
      room.enter("car");
      room.drive("car", { throttle: 1 });
    }, 16);
    await room.ask("native", "stop?", 60);
    clearInterval(frames);
    await room.leave();
    console.log(Object.getOwnPropertyNames(globalThis).filter((name) => !globals.has(name)).join());`;
  const running = promisify(execFile)(process.execPath, ["--input-type=module", "--eval", game, url], { cwd: new URL(".", import.meta.url), timeout: 90_000 });
  const { question } = await until(() => native.saw("asked"));
  await until(async () => (await native.object("car")).pos[2] > 5);
  native.send({ op: "answer", question, data: "yes" });
  assert.deepEqual(await running, { stdout: "\n", stderr: "" });
  await until(() => native.saw("left", { peer: "js" }));
});

test("events wait for the game's first listener", needsPrograms, async (t) => {
  const url = `${await startSignal(t)}/yard`;
  const a = await enter(t, url, { name: "a" });
  const b = await enter(t, url, { name: "b" });
  await until(() => a.peers.length === 2 && b.peers.length === 2);
  a.send("early");
  a.values.put("sent", true);
  await until(() => b.values.get("sent"));
  const [joined, messages] = [heard(b, "joined"), heard(b, "message")];
  await until(() => messages.length > 0);
  assert.deepEqual([joined, messages[0].data, b.code, b.stats().links[0].path], [[{ peer: "a" }], "early", "yard", "direct"]);
});

test("rooms are matched, listed, closed and joined by code", needsPrograms, async (t) => {
  const game = `${await startSignal(t)}/kart`;
  const properties = { mode: "race" };
  const a = await enter(t, game, { name: "a", match: 2, listed: true, properties });
  assert.deepEqual(await listRooms(game, { properties }), [{ room: a.code, peers: 1, size: 2, listed: true, closed: false, properties }]);
  await assert.rejects(join(game, { name: "a", code: a.code }), failure("name_taken"));
  const b = await enter(t, game, { name: "b", match: 2, properties });
  assert.equal(b.code, a.code);
  await assert.rejects(join(game, { name: "c", code: a.code }), failure("room_full"));

  const host = await enter(t, game, { name: "host", create: 4 });
  const friend = await enter(t, game, { name: "friend", code: host.code.toLowerCase() });
  const changes = heard(friend, "room");
  host.changeRoom({ closed: true, properties: { lap: "1" } });
  await until(() => changes.length > 0);
  assert.deepEqual([changes[0].closed, friend.info.properties], [true, { lap: "1" }]);
  await assert.rejects(join(game, { name: "late", code: host.code }), failure("room_closed"));
  await assert.rejects(join(game, { name: "lost", code: "C2C2C2" }), failure("no_room"));
});

test("a level that comes from the room reports progress", needsPrograms, async (t) => {
  const url = `${await startSignal(t)}/hills`;
  const heights = Array.from({ length: 100 }, (_, z) => Array.from({ length: 100 }, (__, x) => Math.sin(x * x + z * z * z)));
  await enter(t, url, { name: "a", scene: { bodies: [floor, { name: "hills", mass: 0, height_field: { cell: [1, 1], heights } }] } });
  const reports = [];
  const b = await enter(t, url, { name: "b", onProgress: (progress) => reports.push(progress) });
  assert.deepEqual([...new Set(reports.map(({ stage }) => stage))], ["connect", "level"]);
  assert.ok(reports.at(-1).bytes > 0 && reports.at(-1).bytes <= reports.at(-1).total);
  assert.equal(b.object("hills").body.height_field.heights.length, 100);
});

test("joining fails with the cause, or is given up", async () => {
  const nowhere = `ws://127.0.0.1:${await freePort()}/yard`;
  await assert.rejects(join(nowhere, { name: "a" }), failure("unreachable", /127\.0\.0\.1/));
  await assert.rejects(listRooms(nowhere), failure("unreachable"));
  await assert.rejects(listRooms("yard"), failure("invalid", /ws:/));
  await assert.rejects(join("127.0.0.1", { name: "a" }), failure("invalid", /ws:/));
  await assert.rejects(join(nowhere), failure("invalid", /name/));
  await assert.rejects(join(nowhere, { name: "a", match: 2, create: 2 }), failure("invalid"));
  await assert.rejects(join(nowhere, { name: "a", iceServers: [{ urls: "nonsense" }] }), failure("invalid", /nonsense/));
  const giveUp = new AbortController();
  await assert.rejects(join(nowhere, { name: "a", signal: giveUp.signal, onProgress: () => giveUp.abort() }), { name: "AbortError" });
});
