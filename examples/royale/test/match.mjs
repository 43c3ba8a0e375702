// A match of bots on the simulated network, with a record of it that no peer has.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadScene, simulate } from "@baton/baton";
import { MathUtils } from "three";
import { Bot, botName } from "../game/bot.js";
import { roundOf } from "../game/round.js";
import { SETTINGS } from "../game/world.js";
import { makeLevel } from "../level.mjs";

/** @import { Network, Room, Scene } from "@baton/baton" */

const WIFI = { delay: 0.04, jitter: 0.01, loss: 0.02 };

const folder = await mkdtemp(join(tmpdir(), "royale-"));
await makeLevel(folder, 120);
const level = await loadScene(join(folder, "island.json"));
await rm(folder, { recursive: true });

/** Returns the level, and a network to play it on. @param {{seconds: number, seed: number}} options */
export async function setUp({ seconds, seed }) {
  MathUtils.seededRandom(seed);
  const network = await simulate({ seed, link: WIFI, frameRate: 30 });
  return { scene: { ...level, values: { seconds } }, network, random: () => MathUtils.seededRandom() };
}

export class Match {
  /** @type {Bot[]} */
  bots = [];
  /** Each avatar's drop and end, and each kill, as the peer that decided it saw it. */
  drops = 0;
  /** @type {{victim: string, by?: string}[]} */
  outs = [];
  /** Who each peer was told had won a piece of loot. @type {Map<string, Set<string>>} */
  takers = new Map();
  /** @type {string[]} */
  faults = [];

  /** @param {{scene: Scene, network: Network, random: () => number}} setup */
  constructor({ scene, network, random }) {
    this.scene = scene;
    this.network = network;
    this.random = random;
  }

  /** Lets bots join, ten a second. They start to play once all are in. @param {number} count */
  fill(count) {
    const { network, scene } = this;
    const rooms = Array.from({ length: count }, (_, i) => {
      const room = network.join({ ...SETTINGS, scene, name: botName(i) });
      network.advance(0.1);
      return room;
    });
    network.until(() => rooms.every((room) => room.ready && room.peers.length === count), 60);
    for (const room of rooms) this.#record(room);
    this.bots = rooms.map((room) => new Bot(room, scene, this.random));
  }

  /** @param {Room} room */
  #record(room) {
    /** @type {Set<string>} */
    const taken = new Set();
    let alive = false;
    room.on("error", (error) => this.faults.push(`${room.name}: ${error.message}`));
    room.on("taken", ({ object, peer }) => {
      if (taken.has(object)) this.faults.push(`${room.name} saw ${object} taken twice`);
      taken.add(object);
      this.takers.set(object, (this.takers.get(object) ?? new Set()).add(peer));
    });
    room.on("spawned", ({ object }) => {
      if (object !== `player/${room.name}`) return;
      this.drops++;
      alive = true;
    });
    room.on("value", ({ key, value, player }) => {
      if (key !== "out" || player !== room.name) return;
      if (!alive) this.faults.push(`${player} went out twice in one life`);
      alive = false;
      this.outs.push({ victim: player, by: value.by });
    });
  }

  get round() {
    return roundOf(this.bots[0].room);
  }

  /** Plays for some seconds, and lets promises settle. @param {number} seconds */
  async play(seconds) {
    this.network.advance(seconds, () => {
      for (const bot of this.bots) if (!bot.room.closed) bot.update();
    });
  }

  /** Returns all that went wrong. Call it a few seconds after the round's end. */
  audit() {
    const faults = [...this.faults];
    for (const [loot, takers] of this.takers) if (takers.size > 1) faults.push(`${loot} went to ${[...takers].join(" and ")}`);
    for (const { room } of this.bots.filter((bot) => !bot.room.closed)) {
      if (roundOf(room)?.winner !== this.round?.winner) faults.push(`${room.name} has another winner`);
      for (const { room: { name } } of this.bots) {
        const [kills, wins] = ["kills", "wins"].map((key) => room.playerValues(name).get(key) ?? 0);
        const earned = this.outs.filter(({ by }) => by === name).length;
        if (kills !== earned) faults.push(`${room.name} gives ${name} ${kills} kills for ${earned}`);
        if (wins !== +(name === this.round?.winner)) faults.push(`${room.name} gives ${name} ${wins} wins`);
      }
    }
    return faults;
  }
}
