// A round is one room value. Its storm and its phases follow from that and the
// room clock, so nothing is sent while it runs. Every peer has a Referee, and the first
// host's is in charge. When that peer goes, the next carries on from the same value.

import { add, clamp, distance, heading } from "./math.js";
import { all, dropLoot, playerOf } from "./world.js";

/** @import { Room, Scene, Vec3 } from "@baton/baton" */

/**
 * @typedef {object} Round
 * @property {number} number
 * @property {number} start on the room clock
 * @property {number} seconds until the storm has closed
 * @property {Vec3} centre
 * @property {number} radius at the start
 * @property {number} [end] on the room clock, once it is over
 * @property {string} [winner]
 */

const COUNTDOWN = 3;
const CELEBRATION = 6;
/** The shares of a round for which the storm holds still, and in which those who are out drop in again. */
const CALM = 0.2;
const SECOND_CHANCES = 0.4;
const LOOT = ["Rifle", "medkit", "Boomer", "Rifle", "medkit"];

/** Returns the round as it stands now, or nothing before the first. @param {Room} room */
export function roundOf(room) {
  /** @type {Round | undefined} */
  const round = room.values.get("round");
  if (!round) return undefined;
  const age = (round.end ?? room.time) - round.start;
  return {
    ...round,
    age,
    running: age >= 0 && !round.end,
    calmFor: round.seconds * CALM - age,
    secondChancesFor: round.seconds * SECOND_CHANCES - age,
    nextIn: (round.end ?? Infinity) + CELEBRATION - room.time,
    safeRadius: round.radius * clamp((1 - age / round.seconds) / (1 - CALM), 0, 1),
  };
}

/** @typedef {NonNullable<ReturnType<typeof roundOf>>} RoundNow */

/** How far a point is inside the storm. It is negative where it is safe. @type {(round: RoundNow, pos: Vec3) => number} */
export const intoStorm = ({ centre, safeRadius }, [x, , z]) => distance(centre, [x, 0, z]) - safeRadius;

/** Picks a point on open ground, if it can. @type {(room: Room, centre: Vec3, radius: number, random: () => number) => Vec3} */
export function openGround(room, centre, radius, random) {
  for (let tries = 0; tries < 20; tries++) {
    const point = add(centre, heading(random() * 2 * Math.PI), radius * Math.sqrt(random()));
    const hit = room.cast(add(point, [0, 30, 0]), point);
    if (hit?.object.static && hit.normal[1] > 0.95) return hit.pos;
  }
  return add(centre, [0, 10, 0]);
}

export class Referee {
  /** The last round in which two were alive at once. Until then, a player plays the storm. */
  #contested = 0;

  /**
   * @param {Room} room
   * @param {Scene} scene
   * @param {() => number} random
   */
  constructor(room, scene, random) {
    this.room = room;
    this.scene = scene;
    this.random = random;
  }

  /** Call it a few times a second. */
  update() {
    const { room } = this;
    const round = roundOf(room);
    if (round && round.age < 0) this.#putBack();
    const alive = all(room, "player").map(playerOf);
    if (round && round.age > 0 && alive.length > 1) this.#contested = round.number;
    if (room.hosts[0] !== room.name) return;

    if (!round || round.nextIn <= 0) return this.#begin((round?.number ?? 0) + 1);
    // The last to drop in get two seconds to be heard of.
    if (round.running && round.secondChancesFor < -2 && alive.length < (this.#contested === round.number ? 2 : 1)) {
      room.values.put("round", { ...room.values.get("round"), end: room.time, winner: alive[0] });
    }
  }

  /** @param {number} number */
  #begin(number) {
    const { room, random } = this;
    const centre = add([0, 0, 0], heading(random() * 2 * Math.PI), 40 * random());
    const radius = 70 + room.peers.length;
    room.values.put("round", { number, start: room.time + COUNTDOWN, seconds: room.values.get("seconds"), centre, radius });
    for (const loot of all(room, "loot")) room.despawn(loot);
    for (let i = 0; i < 40 + room.peers.length; i++) {
      dropLoot(room, `${number}/${i}`, LOOT[i % LOOT.length], add(openGround(room, centre, radius * 0.8, random), [0, 0.9, 0]));
    }
  }

  /** Each peer puts back what it owns. The whole countdown is allowed for it, since some are changing hands. */
  #putBack() {
    for (const { name = "", pos, rot, asleep } of this.scene.bodies ?? []) {
      const object = this.room.object(name);
      if (!object?.mine || !pos || distance(object.pos, pos) < (asleep ? 0.02 : 0.5)) continue;
      this.room.set(object, { pos, rot: rot ?? [0, 0, 0, 1], vel: [0, 0, 0], spin: [0, 0, 0], teleport: true });
    }
  }
}
