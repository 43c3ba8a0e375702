// The rules, on the simulated network.

import assert from "node:assert/strict";
import { test } from "node:test";
import { add, distance, heading, yawOf } from "../game/math.js";
import { Player } from "../game/player.js";
import { roundOf } from "../game/round.js";
import { SETTINGS, all, avatarOf, dropLoot, statusOf } from "../game/world.js";
import { Match, setUp } from "./match.mjs";

const STILL = { forward: 0, right: 0, yaw: 0, aim: [0, 0, 0] };

/** Players who do what a test tells them, once they have landed. */
async function landed(t, ...names) {
  const { scene, network, random } = await setUp({ seconds: 300, seed: 1 });
  t.after(() => network.close());
  const players = new Set();
  const step = () => network.advance(1 / 30, () => {
    for (const player of players) {
      if (!player.room.closed) player.update({ ...STILL, ...player.wish });
      player.wish.use = false;
    }
  });
  const game = {
    join(name) {
      const room = network.join({ ...SETTINGS, scene, name });
      network.until();
      const player = Object.assign(new Player(room, scene, random), { wish: {} });
      players.add(player);
      return player;
    },
    leave(player) {
      players.delete(player);
      player.room.leave();
    },
    wait(seconds) {
      for (let i = 0; i < seconds * 30; i++) step();
    },
    until(done, seconds = 15) {
      for (let i = 0; !done(); i++) {
        assert.ok(i < seconds * 30, `never happened: ${done}`);
        step();
      }
    },
    put(player, pos) {
      player.room.set(player.avatar, { pos, vel: [0, 0, 0], teleport: true });
      game.wait(1.5);
    },
    getIn(player, car) {
      game.put(player, add(car.pos, heading(yawOf(car.rot) + Math.PI / 2), 2.5));
      player.wish = { use: true };
      game.wait(1);
    },
  };
  const joined = names.map(game.join);
  game.until(() => joined.every(({ avatar }) => avatar && !statusOf(avatar).parachute));
  for (const { room } of joined) for (const loot of all(room, "loot")) room.despawn(loot);
  return [game, ...joined];
}

/** Open ground in the middle village. */
const square = (x, z) => [x, 7, z];
const kills = (observer, { room }) => observer.room.playerValues(room.name).get("kills") ?? 0;

test("bots play a round to one winner, and the next begins on a tidy island", async (t) => {
  const match = new Match(await setUp({ seconds: 20, seed: 1 }));
  t.after(() => match.network.close());
  match.fill(6);
  for (let i = 0; i < 60 && !match.round?.end; i++) await match.play(1);
  await match.play(3);
  assert.ok(match.round.end, "the round never ended");
  assert.deepEqual(match.audit(), []);
  assert.ok(match.outs.some(({ by }) => by) && match.takers.size > 0, "the bots neither fought nor looted");

  const strays = () => match.scene.bodies.filter(({ name, pos }) => match.bots.some(({ room }) =>
    name.startsWith("crate") && room.object(name).mine && distance(room.object(name).pos, pos) > 0.1)).map(({ name }) => name);
  assert.notDeepEqual(strays(), []);
  while (match.round.number < 2 || match.round.age < 1) await match.play(0.5);
  assert.deepEqual(strays(), []);
  assert.equal(all(match.bots[0].room, "player").length, 6);
});

test("of two who shoot one victim, one gets the kill", async (t) => {
  const [game, ann, bob, victim] = await landed(t, "ann", "bob", "victim");
  game.put(ann, square(-4, 5));
  game.put(bob, square(4, 5));
  game.put(victim, square(0, 5));
  for (const shooter of [ann, bob]) shooter.wish = { fire: true, aim: victim.avatar.pos };
  game.until(() => !victim.avatar);
  ann.wish = bob.wish = {};
  game.wait(1);
  for (const observer of [ann, bob, victim]) assert.equal(kills(observer, ann) + kills(observer, bob), 1);
  game.until(() => victim.avatar);
});

test("of two who reach one rifle, one gets it", async (t) => {
  const [game, ann, bob, cat] = await landed(t, "ann", "bob", "cat");
  game.put(ann, square(-1, 5));
  game.put(bob, square(1, 5));
  dropLoot(cat.room, "prize", "Rifle", square(0, 5));
  game.wait(3);
  assert.deepEqual([ann, bob].map(({ avatar }) => statusOf(avatar).weapon).sort(), [0, 1]);
});

test("a false or malformed hit does no harm", async (t) => {
  const [game, ann, cheat] = await landed(t, "ann", "cheat");
  const honest = { weapon: 0, pos: ann.avatar.pos, time: ann.room.time };
  for (const lie of [{ pos: add(honest.pos, [5, 0, 0]) }, { time: honest.time - 5 }, { time: "x" }, { weapon: "length" }, { pos: [1e99] }]) {
    cheat.room.send({ ...honest, ...lie }, "ann");
  }
  for (const data of ["{", null, honest]) cheat.room.send(data, "ann");
  game.wait(1);
  assert.equal(statusOf(ann.avatar).health, 86);
});

test("a driver carries a passenger, runs a player down and knocks a building over", async (t) => {
  const [game, driver, rider, walker] = await landed(t, "driver", "rider", "walker");
  const car = driver.room.object("car/0");
  game.getIn(driver, car);
  game.getIn(rider, car);
  assert.deepEqual([driver, rider].map(({ room }) => avatarOf(walker.room, room.name).seat), [0, 1]);
  game.put(walker, square(0, 4));
  driver.wish = { forward: 1 };
  game.until(() => !walker.avatar || statusOf(walker.avatar).health < 70, 4);
  game.until(() => all(rider.room, "crate").filter(({ asleep }) => !asleep).length > 8, 4);
  assert.ok(distance(rider.avatar.shown.pos, rider.avatar.parent.shown.pos) < 1.5);
  rider.wish = { use: true };
  game.until(() => !avatarOf(driver.room, "rider").parent);
});

test("players who reload carry on where they were, as they were", async (t) => {
  const [game, ann, bob, cat] = await landed(t, "ann", "bob", "cat");
  for (const [i, before] of [ann, bob].entries()) {
    const { name } = before.room;
    game.put(before, square(3 * i, 5));
    cat.room.send({ weapon: 0, pos: before.avatar.pos, time: before.room.time }, name);
    game.wait(1);
    const after = Object.assign(game.join(name), { progress: before.progress });
    game.until(() => after.avatar?.grounded && avatarOf(cat.room, name)?.owner === name);
    assert.equal(statusOf(after.avatar).health, 86);
    assert.ok(distance(after.avatar.pos, before.progress.pos) < 0.5);
  }
});

test("a late joiner does not end a lone player's round, and one who leaves does not win it", async (t) => {
  const [game, ann] = await landed(t, "ann");
  const round = ann.room.values.get("round");
  ann.room.values.put("round", { ...round, start: 0, seconds: 20, radius: 400 });
  game.until(() => roundOf(ann.room).secondChancesFor < -2);
  const bob = game.join("bob");
  game.until(() => avatarOf(ann.room, "bob"));
  game.wait(0.5);
  assert.ok(roundOf(ann.room).running);
  game.leave(ann);
  game.until(() => roundOf(bob.room).end);
  assert.equal(roundOf(bob.room).winner, "bob");
});
