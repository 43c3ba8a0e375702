// Turns a body's shapes into parts that can be drawn and picked.

/** @import {Vec, Pose, Ray} from "./math.js" */
/** @import {Geometry} from "./geometry.js" */
/** @import {Body, Shape} from "./wire.js" */
import { BALL, BOX, faceted } from "./geometry.js";
import { wrap } from "./hull.js";
import { IDENTITY, ZERO, byAxis, inverse, normalise, rotate, sub } from "./math.js";

/** How a surface looks. The shaders know these by name. */
export const Finish = { PLAIN: 0, CRATE: 1, GROUND: 2, BALL: 3, PAINT: 4, TYRE: 5, LAMP: 6 };

/**
 * @typedef {object} Part
 * @property {Geometry} geometry
 * @property {Vec} core
 * @property {number} radius
 * @property {number} finish
 * @property {Pose} pose in the body's frame
 * @property {Vec} [colour] instead of the owner's
 * @property {boolean} [sensor]
 */

/** @type {Pose} */
export const CENTRED = { pos: ZERO, rot: IDENTITY };

/** @type {(size: Vec, finish: number, radius?: number) => Part} */
export function box(size, finish, radius = Math.min(...size, 1) * 0.045) {
  return { geometry: BOX, core: byAxis((axis) => size[axis] / 2 - radius), radius, finish, pose: CENTRED };
}

/** @type {(geometry: Geometry, finish: number) => Part} */
export const solid = (geometry, finish) => ({ geometry, core: [1, 1, 1], radius: 0, finish, pose: CENTRED });

/** @type {(radius: number, length: number) => Part} */
const capsule = (radius, length) => ({ geometry: BALL, core: [0, length / 2, 0], radius, finish: Finish.BALL, pose: CENTRED });

/** Equal hulls share a geometry, and so one draw call. @type {Map<string, Geometry>} */
const hulls = new Map();
const MAX_HULLS = 1024;

/** @param {Vec[]} points */
function hull(points) {
  const key = points.join();
  const geometry = hulls.get(key) ?? faceted(wrap(points));
  if (hulls.size >= MAX_HULLS) hulls.clear();
  hulls.set(key, geometry);
  return geometry;
}

/** Returns a height field's triangles. @type {(field: NonNullable<Shape["height_field"]>) => Vec[][]} */
function terrain({ cell, heights }) {
  /** @type {(x: number, z: number) => Vec} */
  const at = (x, z) => [(x - (heights[0].length - 1) / 2) * cell[0], heights[z][x], (z - (heights.length - 1) / 2) * cell[1]];
  return heights.slice(1).flatMap((row, z) => row.slice(1).flatMap((_, x) => [
    [at(x, z), at(x, z + 1), at(x + 1, z)],
    [at(x + 1, z), at(x, z + 1), at(x + 1, z + 1)],
  ]));
}

/** @type {(shape: Shape, fixed: boolean) => Part | undefined} */
function partOf(shape, fixed) {
  // Scenery has sharp edges, so that it meets the floor without a seam.
  if (shape.box) return box(shape.box, Finish.CRATE, fixed ? 0 : undefined);
  if (shape.sphere) return capsule(shape.sphere, 0);
  if (shape.capsule) return capsule(shape.capsule.radius, shape.capsule.length ?? 0);
  if (shape.hull) return solid(hull(shape.hull), Finish.PLAIN);
  if (shape.height_field) return solid(faceted(terrain(shape.height_field), true), Finish.PLAIN);
  if (!shape.mesh) return undefined;
  const { vertices, triangles } = shape.mesh;
  return solid(faceted(triangles.map((corners) => corners.map((i) => vertices[i])), true), Finish.PLAIN);
}

/**
 * Dresses a character's capsule, with a visor to show its facing. Its feet stay
 * in place when it has only a share of its height.
 * @type {(standing: Part, share: number) => Part[]}
 */
export function personOf({ core, radius }, share) {
  const drop = Math.min((core[1] + radius) * (1 - share), core[1]);
  const visor = box([radius * 1.45, radius * 0.6, radius], Finish.PAINT, radius * 0.25);
  return [
    { ...capsule(radius, 2 * (core[1] - drop)), finish: Finish.PAINT, pose: { pos: [0, -drop, 0], rot: IDENTITY } },
    { ...visor, colour: [0.012, 0.02, 0.035], pose: { pos: [0, core[1] - 2 * drop, radius * 0.62], rot: IDENTITY } },
  ];
}

/** What stands for a body with no shape. */
const MARKER = solid(hull([[0.2, 0, 0], [-0.2, 0, 0], [0, 0.2, 0], [0, -0.2, 0], [0, 0, 0.4], [0, 0, -0.2]]), Finish.PLAIN);

/** @type {(shape: Shape) => Pose} */
export const poseOf = (shape) => ({ pos: shape.pos ?? ZERO, rot: normalise(shape.rot ?? IDENTITY) });

/** @type {(body: Body) => Part[]} */
export function partsOf(body) {
  if (body.point) return [MARKER];
  return [body, ...(body.shapes ?? [])].flatMap((shape) => {
    const part = partOf(shape, body.mass === 0);
    return part ? [{ ...part, pose: shape === body ? CENTRED : poseOf(shape), sensor: body.sensor || shape.sensor }] : [];
  });
}

/**
 * Returns how far along a ray it enters the box round a part, or Infinity.
 * @type {(ray: Ray, part: Part, pose: Pose) => number}
 */
export function hit(ray, { geometry, core, radius }, pose) {
  const origin = rotate(inverse(pose.rot), sub(ray.origin, pose.pos));
  const direction = rotate(inverse(pose.rot), ray.direction);
  let [enter, leave] = [0, Infinity];
  for (let axis = 0; axis < 3; axis++) {
    const low = (geometry.low[axis] * core[axis] - radius - origin[axis]) / direction[axis];
    const high = (geometry.high[axis] * core[axis] + radius - origin[axis]) / direction[axis];
    enter = Math.max(enter, Math.min(low, high));
    leave = Math.min(leave, Math.max(low, high));
  }
  return enter <= leave ? enter : Infinity;
}
