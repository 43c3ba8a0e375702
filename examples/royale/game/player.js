// One player's part in the game, whether a person or a bot makes the wishes.
// A shooter says what it hit, and only the victim takes health away. So a player
// goes out once and one killer is credited, however many fire at the same time.

import { BatonError } from "@baton/baton";
import { add, clamp, distance, heading, isPoint, turn, yawOf } from "./math.js";
import { Referee, intoStorm, openGround, roundOf } from "./round.js";
import { FULL_HEALTH, WEAPONS, all, avatarOf, dropLoot, kindOf, near, pack, playerOf, statusOf } from "./world.js";

/** @import { Contact, Room, RoomObject, Scene, Vec3 } from "@baton/baton" */
/** @import { RoundNow } from "./round.js" */
/** @import { Status } from "./world.js" */

/**
 * @typedef {object} Wish
 * @property {number} forward −1 to 1
 * @property {number} right
 * @property {number} yaw the way to face
 * @property {Vec3} aim the point to fire at
 * @property {boolean} [fire]
 * @property {boolean} [jump] or brake
 * @property {boolean} [use] get into or out of a car
 */

/** What a player needs to carry on after a reload. @typedef {{round: number, at: number, pos: Vec3, status: Status}} Progress */

const MASS = 80;
const RUN = 7; // m/s
const JUMP = 6.5;
const DESCENT = 7;
const SEATS = [0, 1, 2, 3]; // The first is the driver's.
const RESPAWN = 3; // seconds
const RELOAD = 30;

/** Where an avatar's shots start. @type {(avatar: RoomObject) => Vec3} */
export const muzzleOf = (avatar) => add(avatar.shown.pos, [0, 0.25, 0]);

/**
 * A shot misses if its target cannot be reached just now, or if it is too old to check.
 * @type {(code: string, shoot: () => unknown) => unknown}
 */
function missOn(code, shoot) {
  try {
    return shoot();
  } catch (error) {
    if (!(error instanceof BatonError && error.code === code)) throw error;
  }
}

export class Player {
  /** Kept up to date while the player is alive. Give it to a new Player to carry on. @type {Progress | undefined} */
  progress;
  #referee;
  #frameAt = 0;
  /** When each timed thing is next due. */
  #due = { chores: 0, storm: 0, shot: 0, ram: 0 };
  /** @type {WeakSet<RoomObject>} */
  #taking = new WeakSet();

  /**
   * @param {Room} room
   * @param {Scene} scene
   * @param {() => number} random
   */
  constructor(room, scene, random = Math.random) {
    this.room = room;
    this.scene = scene;
    this.random = random;
    this.#referee = new Referee(room, scene, random);
    room.on("message", ({ from, json }) => this.#onHit(from, json));
    room.on("contact", (contact) => this.#onContact(contact));
    room.on("taken", ({ peer, data }) => peer === room.name && this.#pickUp(data));
    room.on("revoked", () => this.#getOut());
  }

  /** This player's avatar, if it is alive. */
  get avatar() {
    const avatar = avatarOf(this.room, this.room.name);
    return avatar?.mine ? avatar : undefined;
  }

  /** The seat that `use` would take. */
  get freeSeat() {
    const { room, avatar } = this;
    if (!avatar || avatar.parent || statusOf(avatar).parachute) return undefined;
    for (const car of near(all(room, "car"), avatar.pos, 4.5)) {
      const taken = all(room, "player").filter((other) => other.parent === car).map((other) => other.seat);
      const seat = SEATS.find((number) => !taken.includes(number) && (number > 0 || !car.held));
      if (seat !== undefined) return { car, seat };
    }
    return undefined;
  }

  /** Call it once a frame, after `room.update`. @param {Wish} wish */
  update(wish) {
    const frame = this.room.time - this.#frameAt;
    this.#frameAt = this.room.time;
    if (this.#isDue("chores", 0.1)) this.#doChores();

    const { avatar } = this;
    if (!avatar) return;
    if (wish.use && avatar.parent) this.#getOut();
    else if (wish.use) this.#getIn(avatar);
    if (!avatar.parent) this.#walk(avatar, wish, frame);
    else if (avatar.seat === 0) this.#drive(avatar.parent, wish);
    if (wish.fire) missOn("busy", () => this.#fire(avatar, wish.aim));
  }

  /** @type {(what: "chores" | "storm" | "shot" | "ram", period: number) => boolean} */
  #isDue(what, period) {
    if (this.room.time < this.#due[what]) return false;
    this.#due[what] = this.room.time + period;
    return true;
  }

  #doChores() {
    const { room, avatar } = this;
    this.#referee.update();
    const round = roundOf(room);
    if (!round) return;
    const values = room.playerValues();
    const played = values.get("played") === round.number;
    // The winner may have gone out while the news was on its way.
    if (round.winner === room.name && values.get("won") !== round.number) {
      values.put("won", round.number);
      values.add("wins", 1);
    }

    if (!avatar) {
      // The avatar from before a reload may not have gone yet.
      if (round.running && !avatarOf(room, room.name)) this.#comeIn(round, played);
    } else if (!played) {
      this.#remove(avatar);
    } else {
      this.progress = { round: round.number, at: room.time, pos: avatar.pos, status: statusOf(avatar) };
      room.focus(avatar.pos);
      this.#land(avatar);
      this.#reachForLoot(avatar);
      if (intoStorm(round, avatar.pos) > 0 && this.#isDue("storm", 1)) this.#hurt(round.safeRadius > 10 ? 8 : 20);
    }
  }

  /** @type {(round: RoundNow, played: boolean) => void} */
  #comeIn(round, played) {
    const { room, progress } = this;
    const again = round.secondChancesFor > 0 && room.time > (room.playerValues().get("out")?.at ?? 0) + RESPAWN;
    if (played && progress?.round === round.number && room.time < progress.at + RELOAD) {
      this.#drop(add(progress.pos, [0, 1.5, 0]), progress.status);
    } else if (played ? again : round.safeRadius > 10) {
      const ground = openGround(room, round.centre, round.safeRadius * 0.7, this.random);
      this.#drop(add(ground, [0, 28, 0]), { health: FULL_HEALTH, weapon: 0 });
      room.playerValues().put("played", round.number);
    }
  }

  /** @type {(pos: Vec3, status: Omit<Status, "parachute">) => void} */
  #drop(pos, status) {
    const { room } = this;
    const avatar = room.spawn({
      name: `player/${room.name}`, capsule: { radius: 0.45, length: 0.9 }, mass: MASS, pos, vel: [0, -DESCENT, 0],
      character: { acceleration: 45, air_acceleration: 14, step_height: 0.45, strength: 900 },
      policy: "locked", transient: true, pushable: true, state: pack({ ...status, parachute: true }),
    });
    room.force(avatar, { force: add([0, 0, 0], this.scene.gravity ?? [0, -9.81, 0], -MASS) });
  }

  /** @param {RoomObject} avatar */
  #land(avatar) {
    if (!statusOf(avatar).parachute || (!avatar.grounded && avatar.vel[1] < -DESCENT / 2)) return;
    this.room.force(avatar);
    this.#change({ parachute: false });
  }

  /** @type {(avatar: RoomObject, wish: Wish, frame: number) => void} */
  #walk(avatar, { forward, right, yaw, jump }, frame) {
    const speed = RUN / Math.max(1, Math.hypot(forward, right));
    const vel = add(add([0, 0, 0], heading(yaw), forward * speed), heading(yaw - Math.PI / 2), right * speed);
    // The turn holds until the next frame, so in a long one it must be slower.
    this.room.walk(avatar, { vel, turn: turn(yawOf(avatar.rot), yaw) / Math.max(0.1, 2 * frame), jump: jump ? JUMP : 0 });
  }

  /** @param {RoomObject} avatar */
  #getIn(avatar) {
    const free = this.freeSeat;
    if (!free) return;
    if (free.seat === 0) this.room.enter(free.car);
    this.room.walk(avatar, {});
    this.room.sit(avatar, free.car, free.seat);
  }

  #getOut() {
    const { room, avatar } = this;
    for (const car of all(room, "car")) if (car.mine && car.held) room.exit(car);
    const car = avatar?.parent;
    if (!avatar || !car) return;
    const side = heading(yawOf(car.rot) + ((avatar.seat ?? 0) % 2 ? -1 : 1) * Math.PI / 2);
    room.detach(avatar);
    room.set(avatar, { pos: add(add(car.pos, side), [0, 1.6, 0]), rot: [0, 0, 0, 1], vel: add(add(car.vel, side, 4), [0, 4, 0]), teleport: true });
  }

  /** @type {(car: RoomObject, wish: Wish) => void} */
  #drive(car, { forward, right, jump }) {
    const { room } = this;
    if (!car.mine || !car.held) return this.#getOut();
    room.drive(car, { throttle: clamp(forward, -1, 1), steer: clamp(-right, -1, 1), brake: jump ? 1 : 0 });
    const [x, , z] = car.rot;
    const overturned = x * x + z * z > 0.35 && Math.hypot(...car.vel) < 1;
    const half = yawOf(car.rot) / 2;
    if (overturned) room.set(car, { pos: add(car.pos, [0, 1.5, 0]), rot: [0, Math.sin(half), 0, Math.cos(half)] });
  }

  /** @type {(avatar: RoomObject, aim: Vec3) => void} */
  #fire(avatar, aim) {
    const { room } = this;
    const { weapon } = statusOf(avatar);
    const { reload, range, impulse, splash } = WEAPONS[weapon];
    const from = muzzleOf(avatar);
    const length = distance(from, aim);
    if (length === 0 || !this.#isDue("shot", reload)) return;

    const way = add([0, 0, 0], add(aim, from, -1), 1 / length);
    const hit = room.cast(from, add(from, way, range), { ignore: this.ownParts });
    const end = hit?.pos ?? add(from, way, range);
    room.set(avatar, { data: { n: Math.round(room.time * 10) % 100, end: end.map((n) => Math.round(n * 10) / 10) } });

    /** @type {(victim: RoomObject, pos: Vec3, time: number) => void} */
    const claim = (victim, pos, time) => {
      if (victim !== avatar && room.peers.includes(playerOf(victim))) room.send({ weapon, pos, time }, playerOf(victim));
    };
    if (splash) {
      room.blast(add(end, way, -0.5), splash * 1.6, impulse);
      for (const victim of near(all(room, "player"), end, splash)) claim(victim, victim.shown.pos, victim.shown.time);
    } else if (hit && kindOf(hit.object) === "player") {
      claim(hit.object, hit.pos, hit.time);
    } else if (hit && !hit.object.static) {
      room.push(hit.object, { impulse: add([0, 0, 0], way, impulse), at: hit.pos });
    }
  }

  /** What this player's shots pass through: their avatar, their car and those in it. */
  get ownParts() {
    const car = this.avatar?.parent;
    if (car) return [car, ...all(this.room, "player").filter((other) => other.parent === car)];
    return this.avatar ? [this.avatar] : [];
  }

  /** @type {(shooter: string, claim: any) => void} */
  #onHit(shooter, claim) {
    const { room, avatar } = this;
    const weapon = WEAPONS.find((_, index) => index === claim?.weapon);
    if (!avatar || !weapon || !isPoint(claim.pos) || !Number.isFinite(claim.time)) return;
    if (missOn("range", () => room.wasAt(avatar, claim.pos, claim.time, 0.75))) this.#hurt(weapon.damage, shooter);
  }

  /** A car hurts by how much it changes this player's speed, on foot or in another car. @param {Contact} contact */
  #onContact({ a, b, began, impulse }) {
    const mine = this.avatar?.parent ?? this.avatar;
    if (!began || !mine || (a !== mine.name && b !== mine.name)) return;
    const other = this.room.object(a === mine.name ? b : a);
    const jolt = impulse / mine.body.mass;
    if (!other?.held || kindOf(other) !== "car" || jolt < 4 || Math.hypot(...other.vel) < 3) return;
    if (this.#isDue("ram", 0.5)) this.#hurt(Math.round(jolt * (mine === this.avatar ? 6 : 3)), other.owner);
  }

  /** @type {(damage: number, by?: string) => void} */
  #hurt(damage, by) {
    const { room, avatar } = this;
    if (!avatar || !roundOf(room)?.running) return;
    const { health, weapon } = statusOf(avatar);
    if (damage < health) return this.#change({ health: health - damage });

    dropLoot(room, `${room.name}/${Math.round(room.time)}`, weapon ? WEAPONS[weapon].name : "medkit", avatar.pos);
    this.#remove(avatar);
    room.playerValues().put("out", { by, at: room.time });
    if (by) room.playerValues(by).add("kills", 1);
  }

  /** @param {RoomObject} avatar */
  #remove(avatar) {
    this.#getOut();
    this.room.despawn(avatar);
    this.progress = undefined;
  }

  /** @param {RoomObject} avatar */
  #reachForLoot(avatar) {
    for (const loot of near(all(this.room, "loot"), avatar.pos, 2.2)) {
      if (this.#taking.has(loot) || !this.wants(loot)) continue;
      this.#taking.add(loot);
      this.room.take(loot).then(() => this.#taking.delete(loot));
    }
  }

  /** Says whether some loot would change anything. @param {RoomObject} loot */
  wants({ data }) {
    const status = this.avatar && statusOf(this.avatar);
    return status && (data === "medkit" ? status.health < FULL_HEALTH : data !== WEAPONS[status.weapon].name);
  }

  /** @param {string} kind */
  #pickUp(kind) {
    const weapon = WEAPONS.findIndex(({ name }) => name === kind);
    if (weapon >= 0) this.#change({ weapon });
    else if (this.avatar) this.#change({ health: Math.min(FULL_HEALTH, statusOf(this.avatar).health + 50) });
  }

  /** @param {Partial<Status>} change */
  #change(change) {
    if (this.avatar) this.room.set(this.avatar, { state: pack({ ...statusOf(this.avatar), ...change }) });
  }
}
