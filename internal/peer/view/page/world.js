// One screen's objects, as the pictures describe them.

/** @import {Vec, Pose, Ray} from "./math.js" */
/** @import {CastChange, Figure, Snapshot} from "./wire.js" */
import { Car } from "./car.js";
import { blend, clamp, compose } from "./math.js";
import { hit, partsOf, personOf, poseOf } from "./parts.js";
import { POSE_SIZE } from "./wire.js";

const [HELD, ASLEEP, STALE, CROUCHED] = [1, 2, 4, 8];

/** @typedef {{shown: Pose, logic: Pose}} Poses */

/** @type {(n: Float32Array, i: number) => Pose} */
const readPose = (n, i) => ({ pos: [n[i], n[i + 1], n[i + 2]], rot: [n[i + 3], n[i + 4], n[i + 5], n[i + 6]] });

export class Actor {
  owner = "";
  held = false;
  asleep = false;
  stale = false;
  crouched = false;
  /** When its owner last changed, on the room clock. */
  passedAt = -Infinity;
  /** Its poses at the last two ticks seen. A static body has none. @type {[Poses, Poses] | undefined} */
  ticks;
  /** @type {{pos: Vec, time: number}[]} */
  trail = [];

  /** @param {Figure} figure */
  constructor({ body, wheels, crouchHeight = 1 }) {
    this.body = body;
    this.parts = partsOf(body);
    this.car = wheels && body.box && new Car(body.box, wheels);
    /** A character's parts as it stands, and as it crouches. */
    this.postures = body.character && body.capsule && [1, crouchHeight].map((share) => personOf(this.parts[0], share));
    this.shown = poseOf(body);
    this.logic = this.shown;
  }

  /** Returns its parts as they are drawn. The first of those that collide is dressed up. */
  dressed() {
    const dress = this.car?.parts(this.shown) ?? this.postures?.[Number(this.crouched)];
    return dress ? [...dress, ...this.parts.slice(1)] : this.parts;
  }
}

export class World {
  /** @type {Map<string, Actor>} */
  actors = new Map();
  /** @type {Actor[]} */
  moving = [];
  /** The moment drawn, on the room clock. */
  time = 0;
  cellSize = 0;
  #times = [0, 0];

  /** @param {Snapshot} snapshot */
  take(snapshot) {
    if (snapshot.cast) this.#recast(snapshot.cast);
    const ticked = snapshot.time !== this.#times[1];
    if (ticked) this.#times = [this.#times[1], snapshot.time];
    // Drawing a tick late puts every frame between two ticks, whatever the display's rate.
    const [from, to] = this.#times;
    const share = to > from ? clamp((snapshot.clock - snapshot.tick - from) / (to - from), 0, 1) : 1;
    this.time = from + (to - from) * share;
    this.cellSize = snapshot.cellSize;
    const { poses, owners = [] } = snapshot;
    this.moving.forEach((actor, i) => {
      const at = i * POSE_SIZE;
      const [owner, flags] = [owners[poses[at + 14]], poses[at + 15]];
      const latest = { shown: readPose(poses, at), logic: readPose(poses, at + 7) };
      if (actor.ticks && owner !== actor.owner) actor.passedAt = this.time;
      const before = actor.ticks?.[ticked ? 1 : 0] ?? latest;
      actor.ticks = [before, latest];
      actor.shown = blend(before.shown, latest.shown, share);
      actor.logic = blend(before.logic, latest.logic, share);
      actor.owner = owner;
      actor.held = (flags & HELD) !== 0;
      actor.asleep = (flags & ASLEEP) !== 0;
      actor.stale = (flags & STALE) !== 0;
      actor.crouched = (flags & CROUCHED) !== 0;
    });
  }

  /** @param {CastChange} change */
  #recast({ fresh, added, removed, moving }) {
    if (fresh) this.actors.clear();
    for (const name of removed) this.actors.delete(name);
    for (const figure of added) this.actors.set(figure.body.name, new Actor(figure));
    this.moving = moving.map((name) => /** @type {Actor} */ (this.actors.get(name)));
  }

  cars() {
    return this.moving.filter((actor) => actor.car);
  }

  /** Returns the car that a peer drives. @param {string} peer */
  carOf(peer) {
    return this.moving.find((actor) => actor.car && actor.held && actor.owner === peer);
  }

  /** Returns the character that a peer walks, unless it drives. @param {string} peer */
  walkerOf(peer) {
    return this.carOf(peer) ? undefined : this.moving.find((actor) => actor.body.character && actor.owner === peer);
  }

  /** Returns the first moving object on a ray. @param {Ray} ray */
  pick(ray) {
    /** @type {{actor?: Actor, distance: number}} */
    let nearest = { distance: Infinity };
    for (const actor of this.moving) {
      for (const part of actor.car?.bodywork ?? actor.parts) {
        const distance = hit(ray, part, compose(actor.shown, part.pose));
        if (distance < nearest.distance) nearest = { actor, distance };
      }
    }
    return nearest.actor;
  }
}
