// The mouse or a finger on one screen: it turns the camera, and pushes things.

/** @import {Vec} from "./math.js" */
/** @import {Camera, Lens} from "./camera.js" */
/** @import {Sketch} from "./sketch.js" */
/** @import {Actor, World} from "./world.js" */
import { UP, add, cross, dot, length, mix, scale, sub, unit } from "./math.js";

/** In m/s: what a click gives an object, what each metre of a drag does, and the most. */
const [CLICK_SPEED, DRAG_SPEED, TOP_SPEED] = [9, 2.2, 40];
/** The share of a push that is upward, so that things leave the ground. */
const LIFT = 0.45;
/** A drag shorter than this, in pixels, is a click. */
const SLACK = 6;

export class Pointer {
  /** The view that the person sees. @type {Lens | undefined} */
  lens;
  /** Unset where nothing can be pushed. @type {((object: string, impulse: Vec) => void) | undefined} */
  onPush;
  #canvas;
  #world;
  /** @type {PointerEvent | undefined} */
  #latest;
  /** @type {{start: PointerEvent, actor?: Actor} | undefined} */
  #drag;
  /** The latest event of each finger that is down. @type {Map<number, PointerEvent>} */
  #fingers = new Map();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {World} world
   * @param {Camera} camera
   */
  constructor(canvas, world, camera) {
    this.#canvas = canvas;
    this.#world = world;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#latest = event;
      this.#fingers.set(event.pointerId, event);
      this.#drag = this.#fingers.size > 1 ? undefined : { start: event, actor: event.button === 0 && !event.shiftKey ? this.#under() : undefined };
    };
    canvas.onpointermove = (event) => {
      if (this.#fingers.size > 1) this.#pinch(event, camera);
      if (this.#fingers.has(event.pointerId)) this.#fingers.set(event.pointerId, event);
      const before = this.#latest ?? event;
      const [x, y] = [(event.clientX - before.clientX) / canvas.clientHeight, (event.clientY - before.clientY) / canvas.clientHeight];
      this.#latest = event;
      if (!this.#drag || this.#drag.actor || !this.lens) return;
      if (this.#drag.start.button === 0 && !event.shiftKey) camera.turn(-3 * x, 2 * y);
      else camera.pan(this.lens, -x, 1.5 * y);
    };
    canvas.onpointerup = (event) => {
      this.#latest = event;
      this.#push();
    };
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
      canvas.addEventListener(type, ({ pointerId }) => {
        this.#fingers.delete(pointerId);
        this.#drag = undefined;
      });
    }
    canvas.onpointerleave = () => (this.#latest = undefined);
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      camera.zoom(Math.exp(event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.001 : 0.03)));
    }, { passive: false });
  }

  /** Returns the object that is being pushed, or would be. */
  chosen() {
    return this.#drag ? this.#drag.actor : this.#under();
  }

  /** Draws the push that is being aimed, as an arrow. @param {Sketch} sketch */
  sketchAim(sketch) {
    const [actor, aim] = [this.#drag?.actor, this.#aim()];
    if (!actor || !aim) return;
    const [tail, tip] = [actor.shown.pos, add(actor.shown.pos, aim)];
    const neck = mix(tip, tail, Math.min(0.9 / length(aim), 0.5));
    /** @type {[Vec, number][]} */
    const outline = [[tail, 0.2], [neck, 0.2], [neck, 0.7], [tip, 0]];
    sketch.ribbon(outline.map(([pos, width]) => ({ pos, width, alpha: 0.9 })), [0.01, 0.012, 0.02]);
  }

  /** Zooms as two fingers part, and pans as they slide, unless it follows something. @type {(now: PointerEvent, camera: Camera) => void} */
  #pinch(now, camera) {
    const [before, other] = [this.#fingers.get(now.pointerId), [...this.#fingers.values()].find(({ pointerId }) => pointerId !== now.pointerId)];
    if (!before || !other || !this.lens) return;
    const gap = (/** @type {PointerEvent} */ finger) => Math.max(Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY), SLACK);
    camera.zoom(gap(before) / gap(now));
    const span = 2 * this.#canvas.clientHeight; // Their middle moves half as far as one of them.
    if (!camera.followed) camera.pan(this.lens, (before.clientX - now.clientX) / span, (1.5 * (now.clientY - before.clientY)) / span);
  }

  #ray() {
    if (!this.#latest) return undefined;
    const { left, top, width, height } = this.#canvas.getBoundingClientRect();
    return this.lens?.ray((2 * (this.#latest.clientX - left)) / width - 1, 1 - (2 * (this.#latest.clientY - top)) / height);
  }

  #under() {
    const ray = this.#ray();
    return ray && this.onPush && this.#world.pick(ray);
  }

  /** Returns the level way from the dragged object to the pointer, unless this is a click. */
  #aim() {
    const [drag, now, ray] = [this.#drag, this.#latest, this.#ray()];
    if (!drag?.actor || !now || !ray || Math.hypot(now.clientX - drag.start.clientX, now.clientY - drag.start.clientY) < SLACK) return undefined;
    const { pos } = drag.actor.shown;
    const along = (pos[1] - ray.origin[1]) / ray.direction[1];
    const way = along > 0 && along < Infinity ? sub(add(ray.origin, ray.direction, along), pos) : scale(ray.direction, 1e3);
    const level = add(way, UP, -dot(way, UP));
    return scale(unit(level), Math.min(length(level), TOP_SPEED / DRAG_SPEED));
  }

  #push() {
    const [actor, aim] = [this.#drag?.actor, this.#aim()];
    if (!actor || !this.lens) return;
    const velocity = aim ? scale(aim, DRAG_SPEED) : scale(cross(UP, this.lens.right), CLICK_SPEED);
    this.onPush?.(actor.body.name, scale(add(velocity, UP, LIFT * length(velocity)), actor.body.mass ?? 1));
  }
}
