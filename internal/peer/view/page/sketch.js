// Lists what one frame shows: the world's objects, and the overlays on them.

/** @import {Vec, Pose} from "./math.js" */
/** @import {Geometry} from "./geometry.js" */
/** @import {Part} from "./parts.js" */
/** @import {Actor, World} from "./world.js" */
import { colourOf } from "./colours.js";
import { ZERO, add, clamp, compose, cross, distance, mix, place, scale, sub, unit } from "./math.js";
import { Finish } from "./parts.js";

/** @typedef {{ghosts: boolean, trails: boolean, cells: boolean}} Overlays */
/** @typedef {{pos: Vec, width: number, alpha: number}} Knot a point of a ribbon */

/** @type {Record<string, Vec>} */
const COLOURS = { floor: [0.56, 0.585, 0.62], wall: [0.36, 0.42, 0.52], stale: [0.3, 0.3, 0.3], sensor: [0.1, 0.7, 0.8], rope: [0.03, 0.03, 0.04] };
/** A static shape that is wider than this, in metres, and as deep, is a floor. */
const FLOOR_WIDTH = 20;
/** In seconds: how long an object glows when it changes hands, and how long a trail lasts. */
const [GLOW_TIME, TRAIL_TIME] = [0.45, 1.2];
const MAX_TRAILS = 200;

export class Sketch {
  /** @type {Map<Geometry, number[]>} */
  solids = new Map();
  /** @type {Map<Geometry, number[]>} */
  ghosts = new Map();
  /** One triangle strip of positions and colours. @type {number[]} */
  ribbons = [];
  #eye;

  /**
   * @param {World} world
   * @param {Overlays} overlays
   * @param {Vec} eye
   * @param {Actor} [chosen] what the mouse is on
   */
  constructor(world, overlays, eye, chosen) {
    this.#eye = eye;
    this.cellSize = overlays.cells ? world.cellSize : 0;
    let trails = 0;
    for (const actor of world.actors.values()) {
      this.#ropes(actor, world);
      if (!actor.ticks) {
        this.#scenery(actor);
        continue;
      }
      const owner = colourOf(actor.owner).linear;
      const age = world.time - actor.passedAt;
      const glow = Math.max(age >= 0 ? 1 - age / GLOW_TIME : 0, actor === chosen ? 0.4 : 0);
      const colour = actor.stale ? mix(owner, COLOURS.stale, 0.75) : scale(owner, actor.asleep && !actor.car && !actor.postures ? 0.72 : 0.92);
      for (const part of actor.dressed()) this.#part(part, actor.shown, part.colour ?? colour, part.colour ? 0 : glow);
      if (overlays.ghosts) this.#ghost(actor, owner);
      if (!overlays.trails || trails >= MAX_TRAILS) actor.trail = [];
      else if (this.#trail(actor, world.time, owner)) trails++;
    }
  }

  /** @type {(part: Part, pose: Pose, colour: Vec, glow: number) => void} */
  #part(part, pose, colour, glow) {
    if (part.sensor) list(this.ghosts, part, pose, colour, 1);
    else list(this.solids, part, pose, colour, glow);
  }

  /** @param {Actor} actor */
  #scenery({ parts, shown }) {
    for (const part of parts) {
      const { low, high } = part.geometry;
      const floor = [0, 2].every((axis) => (high[axis] - low[axis]) * part.core[axis] > FLOOR_WIDTH);
      if (part.sensor) this.#part(part, shown, COLOURS.sensor, 0);
      else this.#part({ ...part, finish: Finish.GROUND }, shown, floor ? COLOURS.floor : COLOURS.wall, 0);
    }
  }

  /** @type {(actor: Actor, colour: Vec) => void} */
  #ghost({ parts, shown, logic }, colour) {
    const apart = Math.max(distance(shown.pos, logic.pos), distance(place(shown, [0.5, 0.5, 0]), place(logic, [0.5, 0.5, 0])));
    if (apart < 0.02) return;
    for (const part of parts) list(this.ghosts, part, logic, colour, clamp(apart * 5, 0, 1));
  }

  /** Returns whether the object has a trail. @type {(actor: Actor, now: number, colour: Vec) => boolean} */
  #trail(actor, now, colour) {
    const { pos } = actor.shown;
    if (actor.asleep && actor.trail.length === 0) return false;
    const trail = actor.trail.filter(({ time }) => time <= now && time > now - TRAIL_TIME);
    const last = trail.at(-1);
    if (!last || (distance(last.pos, pos) > 0.2 && now - last.time > TRAIL_TIME / 40)) trail.push({ pos, time: now });
    actor.trail = trail;
    if (trail.length < 2) return false;
    const knots = [...trail, { pos, time: now }].map((point) => {
      const fresh = 1 - (now - point.time) / TRAIL_TIME;
      return { pos: point.pos, width: (actor.car ? 0.4 : 0.1) * fresh, alpha: 0.65 * fresh };
    });
    this.ribbon(knots, colour);
    return true;
  }

  /** @type {(actor: Actor, world: World) => void} */
  #ropes({ body, shown }, world) {
    for (const joint of body.joints ?? []) {
      const other = world.actors.get(joint.to);
      if (!other) continue;
      const [near, far] = [place(shown, joint.anchor ?? ZERO), place(other.shown, joint.to_anchor ?? ZERO)];
      // A static body's origin may be anywhere, so no line leads to it.
      const arms = joint.type === "distance" ? [[near, far]] : [[shown.pos, near], ...(other.ticks ? [[far, other.shown.pos]] : []), [near, far]];
      for (const ends of arms) this.ribbon(ends.map((pos) => ({ pos, width: 0.07, alpha: 1 })), COLOURS.rope);
    }
  }

  /** Adds a band that faces the eye. @type {(knots: Knot[], colour: Vec) => void} */
  ribbon(knots, colour) {
    const edges = knots.flatMap(({ pos, width, alpha }, i) => {
      const along = sub((knots[i + 1] ?? knots[i]).pos, (knots[i - 1] ?? knots[i]).pos);
      const across = unit(cross(along, sub(this.#eye, pos)));
      return [-0.5, 0.5].map((side) => [...add(pos, across, side * width), ...colour, alpha]);
    });
    // Repeating its ends parts it from its neighbours in the strip.
    for (const vertex of [edges[0], ...edges, edges[edges.length - 1]]) this.ribbons.push(...vertex);
  }
}

/** @type {(batches: Map<Geometry, number[]>, part: Part, pose: Pose, colour: Vec, strength: number) => void} */
function list(batches, part, pose, colour, strength) {
  const { pos, rot } = compose(pose, part.pose);
  const batch = batches.get(part.geometry) ?? [];
  batches.set(part.geometry, batch);
  batch.push(...pos, part.radius, ...rot, ...part.core, part.finish, ...colour, strength);
}
