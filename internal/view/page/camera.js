// Where the screens look from. They share one camera, so that they can be compared.

/** @import {Vec, Ray} from "./math.js" */
/** @import {Actor, World} from "./world.js" */
import { UP, ZERO, add, byAxis, clamp, cross, distance, dot, heading, looking, measuring, scale, sub, unit, wrapAngle } from "./math.js";

/** @typedef {{yaw: number, pitch: number, range: number}} Angle */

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

export class Camera {
  /** The name of the car that it follows, or nothing while it orbits. */
  followed = "";
  #target = ZERO;
  #orbit = { yaw: -0.65, pitch: 0.46, range: 30 };
  /** Its yaw is from behind the car, and its range in the car's lengths. */
  #chase = { yaw: 0, pitch: 0.36, range: 3.2 };
  #framed = false;
  /** The heading that each screen has caught up to. @type {WeakMap<Actor, number>} */
  #headings = new WeakMap();

  /** Looks at the bulk of the moving objects. @param {World} world */
  frame(world) {
    const points = world.moving.map((actor) => actor.shown.pos);
    if (points.length === 0) return;
    /** @type {(numbers: number[], share: number) => number} */
    const quantile = (numbers, share) => numbers.sort((a, b) => a - b)[Math.floor((numbers.length - 1) * share + 0.5)];
    const middle = (/** @type {number[]} */ numbers) => (quantile(numbers, 0.1) + quantile(numbers, 0.9)) / 2;
    this.#target = byAxis((axis) => middle(points.map((point) => point[axis])));
    this.#orbit.range = clamp(1.7 * quantile(points.map((point) => distance(point, this.#target)), 0.9) + 12, 12, 2000);
    this.#framed = true;
  }

  /** @type {(world: World, aspect: number, elapsed: number) => Lens} */
  lens(world, aspect, elapsed) {
    if (!this.#framed) this.frame(world);
    const actor = world.actors.get(this.followed);
    if (!actor?.car) return new Lens(this.#target, this.#orbit, aspect);
    const facing = heading(actor.shown.rot);
    const yaw = facing - wrapAngle(facing - (this.#headings.get(actor) ?? facing)) * Math.exp(-3.5 * elapsed);
    this.#headings.set(actor, yaw);
    const [chase, { length }] = [this.#chase, actor.car];
    return new Lens(add(actor.shown.pos, UP, length * 0.35), { yaw: yaw + chase.yaw, pitch: chase.pitch, range: chase.range * length }, aspect);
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
    this.#angle.range = clamp(this.#angle.range * factor, 0.7, 5000);
  }

  /** Slides over the ground, by shares of the range, and stops following. @type {(lens: Lens, right: number, ahead: number) => void} */
  pan(lens, right, ahead) {
    if (this.followed) {
      this.#target = add(lens.eye, lens.forward, lens.range);
      this.#orbit = { yaw: Math.atan2(lens.forward[0], lens.forward[2]), pitch: this.#chase.pitch, range: lens.range };
      this.followed = "";
    }
    this.#target = add(add(this.#target, lens.right, right * lens.range), cross(UP, lens.right), ahead * lens.range);
  }
}
