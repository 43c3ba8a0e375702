// Where the screens look from. They share one camera, so that they can be compared.

/** @import {Vec, Ray} from "./math.js" */
/** @import {Actor, World} from "./world.js" */
import { UP, ZERO, add, byAxis, clamp, cross, distance, dot, heading, looking, measuring, mix, scale, sub, unit, wrapAngle } from "./math.js";

/** @typedef {{yaw: number, pitch: number, range: number}} Angle */

const MAX_RANGE = 5000;
/** A car or character that is this many metres from everything else is let out of the view. */
const STRAY_DISTANCE = 60;

/** Lens is a camera's view in one frame, on one screen. */
export class Lens {
  /**
   * @param {Vec} target
   * @param {Angle} angle
   * @param {number} aspect
   */
  constructor(target, { yaw, pitch, range }, aspect) {
    /** @type {Vec} */
    const forward = [Math.sin(yaw) * Math.cos(pitch), -Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
    const frame = looking(add(target, forward, -range), forward);
    this.eye = frame.eye;
    this.right = frame.right;
    this.up = frame.up;
    this.forward = forward;
    this.range = range;
    const height = 0.42 * Math.max(1, 1.2 / aspect);
    /** Half the width and height of what is seen a metre ahead. */
    this.spread = [height * aspect, height];
  }

  matrix() {
    const [near, far] = [this.range / 20, this.range * 40];
    return measuring(this.eye, [
      [scale(this.right, 1 / this.spread[0]), 0],
      [scale(this.up, 1 / this.spread[1]), 0],
      [scale(this.forward, (far + near) / (far - near)), (2 * far * near) / (near - far)],
      [this.forward, 0],
    ]);
  }

  /** Takes x and y from −1 to 1. @type {(x: number, y: number) => Ray} */
  ray(x, y) {
    return { origin: this.eye, direction: unit(add(add(this.forward, this.right, x * this.spread[0]), this.up, y * this.spread[1])) };
  }

  /** Returns a point's x and y, unless it is out of sight. @param {Vec} point */
  project(point) {
    const offset = sub(point, this.eye);
    const depth = dot(offset, this.forward);
    const [x, y] = [dot(offset, this.right) / depth / this.spread[0], dot(offset, this.up) / depth / this.spread[1]];
    return depth > 0 && Math.abs(x) < 1 && Math.abs(y) < 1 ? { x, y } : undefined;
  }
}

/** What a character counts as, in metres, where a car has its length. */
const CHARACTER_SIZE = 2.5;

export class Camera {
  /** The name of the car or character that it follows, or nothing while it orbits. */
  followed = "";
  #target = ZERO;
  #orbit = { yaw: -0.6, pitch: 0.5, range: 30 };
  /** Its yaw is from behind the car, and its range in the car's lengths. */
  #chase = { yaw: 0, pitch: 0.36, range: 3.2 };
  #framing = true;
  #framed = false;
  /** The heading that each screen has caught up to. @type {WeakMap<Actor, number>} */
  #headings = new WeakMap();

  /** Where it looks, to be kept through a reload. */
  get place() {
    return { followed: this.followed, target: this.#target, orbit: this.#orbit, chase: this.#chase, framing: this.#framing };
  }

  set place({ followed, target, orbit, chase, framing }) {
    [this.followed, this.#target, this.#orbit, this.#chase, this.#framing] = [followed, target, orbit, chase, framing];
  }

  /** Stops following, and keeps the world in view until it is next moved by hand. */
  overlook() {
    this.followed = "";
    this.#framing = true;
  }

  /** Drifts towards a view of the cars, the characters and the bulk of the other objects. @type {(world: World, elapsed: number) => void} */
  frame(world, elapsed) {
    if (!this.#framing || world.moving.length === 0) return;
    const stride = Math.ceil(world.moving.length / 200);
    const sample = world.moving.filter((_, i) => i % stride === 0);
    const players = world.moving.filter(({ car, body }) => car || body.character);
    /** @type {(share: number, pick: typeof Math.min) => Vec} */
    const bound = (share, pick) => byAxis((axis) => {
      const sorted = sample.map(({ shown }) => shown.pos[axis]).sort((a, b) => a - b);
      const bulk = sorted[Math.round((sorted.length - 1) * share)];
      const near = players.map(({ shown }) => shown.pos[axis]).filter((n) => Math.abs(n - bulk) < STRAY_DISTANCE);
      return pick(bulk, ...near);
    });
    const [low, high] = [bound(0.15, Math.min), bound(0.85, Math.max)];
    const share = this.#framed ? 1 - Math.exp(-0.7 * elapsed) : 1;
    this.#target = mix(this.#target, mix(low, high, 0.5), share);
    // It lags behind a world that is all on the move, and backs off to make up for that.
    const width = distance(low, high) + 2 * distance(this.#target, mix(low, high, 0.5));
    this.#orbit.range += (Math.min(0.8 * width + 10, MAX_RANGE) - this.#orbit.range) * share;
    this.#framed = true;
  }

  /** @type {(world: World, aspect: number, elapsed: number) => Lens} */
  lens(world, aspect, elapsed) {
    const actor = world.actors.get(this.followed);
    if (!actor) return new Lens(this.#target, this.#orbit, aspect);
    if (!actor.car) return new Lens(actor.shown.pos, { ...this.#chase, range: this.#chase.range * CHARACTER_SIZE }, aspect);
    const facing = heading(actor.shown.rot);
    const yaw = facing - wrapAngle(facing - (this.#headings.get(actor) ?? facing)) * Math.exp(-3.5 * elapsed);
    this.#headings.set(actor, yaw);
    const [chase, { length }] = [this.#chase, actor.car];
    return new Lens(add(actor.shown.pos, UP, length * 0.35), { yaw: yaw + chase.yaw, pitch: chase.pitch, range: chase.range * length }, aspect);
  }

  get yaw() {
    return this.#angle.yaw;
  }

  get #angle() {
    return this.followed ? this.#chase : this.#orbit;
  }

  /** @type {(yaw: number, pitch: number) => void} */
  turn(yaw, pitch) {
    this.#angle.yaw += yaw;
    this.#angle.pitch = clamp(this.#angle.pitch + pitch, 0.03, 1.5);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.#angle.range = clamp(this.#angle.range * factor, 0.7, MAX_RANGE);
    this.#framing = false;
  }

  /** Slides over the ground, by shares of the range, and stops following. @type {(lens: Lens, right: number, ahead: number) => void} */
  pan(lens, right, ahead) {
    this.#framing = false;
    if (this.followed) {
      this.#target = add(lens.eye, lens.forward, lens.range);
      this.#orbit = { yaw: Math.atan2(lens.forward[0], lens.forward[2]), pitch: this.#chase.pitch, range: lens.range };
      this.followed = "";
    }
    this.#target = add(add(this.#target, lens.right, right * lens.range), cross(UP, lens.right), ahead * lens.range);
  }
}
