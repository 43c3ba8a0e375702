// A bot makes the same wishes as a person's controls do, and knows no more than it is shown.

import { add, bearing, clamp, distance, turn, yawOf } from "./math.js";
import { Player, muzzleOf } from "./player.js";
import { intoStorm, roundOf } from "./round.js";
import { all, near, statusOf } from "./world.js";

/** @import { Room, RoomObject, Scene, Vec3 } from "@baton/baton" */
/** @import { Wish } from "./player.js" */

const NAMES = "Pickle Waffle Noodle Biscuit Mango Pepper Turnip Muffin Radish Nacho Pretzel Olive Crumpet Tofu Kiwi Bagel".split(" ");
const THINK = 0.25; // seconds
const SIGHT = 26; // metres

/** @type {(index: number) => string} */
export const botName = (index) => `${NAMES[index % NAMES.length]} bot#${index}`;

export class Bot {
  /** @type {Wish} */
  #wish = { forward: 0, right: 0, yaw: 0, aim: [0, 0, 0] };
  #thinkAt = 0;
  #strafe = 1;
  #stuckFor = 0;
  #walkUntil = 0;

  /**
   * @param {Room} room
   * @param {Scene} scene
   * @param {() => number} random
   */
  constructor(room, scene, random = Math.random) {
    this.room = room;
    this.random = random;
    this.player = new Player(room, scene, random);
    this.likesCars = random() < 0.5;
  }

  /** Call it once a frame, after `room.update`. */
  update() {
    const { avatar } = this.player;
    if (avatar && this.room.time >= this.#thinkAt) {
      this.#thinkAt = this.room.time + THINK;
      this.#wish = this.#think(avatar);
    }
    this.player.update(this.#wish);
    this.#wish.use = false;
  }

  /** @type {(me: RoomObject) => Wish} */
  #think(me) {
    const { room, random, player } = this;
    const own = player.ownParts;
    const enemy = near(all(room, "player"), me.pos, SIGHT).find((other) => !own.includes(other) && !statusOf(other).parachute);
    const goal = this.#goal(me, enemy);
    this.#stuckFor = Math.hypot(me.vel[0], me.vel[2]) < 1.5 ? this.#stuckFor + THINK : 0;
    if (random() < 0.12) this.#strafe *= -1;

    // It aims where the enemy was when it last thought, and not well, so a player who moves is missed.
    const aim = enemy ? add(enemy.shown.pos, [random() - 0.5, random() - 0.5, random() - 0.5], 2.2) : goal;
    const fire = Boolean(enemy) && random() < 0.6 && !room.cast(muzzleOf(me), aim, { ignore: own })?.object.static;
    const yaw = bearing(me.pos, aim);

    if (me.parent) {
      const off = turn(yawOf(me.parent.rot), bearing(me.pos, goal));
      const use = this.#stuckFor > 2 || random() < 0.01;
      if (use) this.#walkUntil = room.time + 10;
      return { forward: Math.abs(off) > 1 ? 0.5 : 1, right: clamp(-2 * off, -1, 1), yaw, aim, fire: fire && me.seat !== 0, use };
    }
    const stuck = this.#stuckFor > 0.5;
    const circling = enemy && distance(goal, enemy.pos) < 1 && distance(me.pos, goal) < 12;
    const off = turn(yaw, bearing(me.pos, goal)) + (stuck || circling ? this.#strafe * 1.6 : 0);
    const use = this.#wantsCar && Boolean(player.freeSeat);
    return { forward: 0.8 * Math.cos(off), right: -0.8 * Math.sin(off), yaw, aim, fire, use, jump: stuck || random() < 0.03 };
  }

  get #wantsCar() {
    return this.likesCars && this.room.time > this.#walkUntil;
  }

  /** @type {(me: RoomObject, enemy: RoomObject | undefined) => Vec3} */
  #goal(me, enemy) {
    const { room, player } = this;
    const round = roundOf(room);
    if (!round) return me.pos;
    if (intoStorm(round, me.pos) > -6) return round.centre;
    if (me.parent) return (enemy ?? near(all(room, "crate"), me.pos, 50).find((crate) => crate.asleep))?.pos ?? round.centre;
    const car = this.#wantsCar ? near(all(room, "car"), me.pos, 30)[0] : undefined;
    const armed = statusOf(me).weapon > 0;
    const loot = near(all(room, "loot"), me.pos, enemy ? 8 : 25).find((item) => player.wants(item) && (!armed || item.data === "medkit"));
    return (loot ?? car ?? enemy)?.pos ?? round.centre;
  }
}
