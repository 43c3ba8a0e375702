// Vectors, quaternions and matrices, in the room's conventions: y is up, and axes are right-handed.

/** @typedef {[number, number, number]} Vec */
/** @typedef {[number, number, number, number]} Quat x, y, z, w */
/** @typedef {{pos: Vec, rot: Quat}} Pose */
/** @typedef {{origin: Vec, direction: Vec}} Ray */
/** @typedef {{eye: Vec, right: Vec, up: Vec, forward: Vec}} Frame where something looks from */

/** @type {Vec} */
export const ZERO = [0, 0, 0];
/** @type {Vec} */
export const UP = [0, 1, 0];
/** @type {Quat} */
export const IDENTITY = [0, 0, 0, 1];

/** @type {(n: number, low: number, high: number) => number} */
export const clamp = (n, low, high) => Math.min(Math.max(n, low), high);
/** @type {(a: Vec, b: Vec, times?: number) => Vec} */
export const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];
/** @type {(a: Vec, b: Vec) => Vec} */
export const sub = (a, b) => add(a, b, -1);
/** @type {(v: Vec, by: number) => Vec} */
export const scale = (v, by) => add(ZERO, v, by);
/** @type {(a: Vec, b: Vec) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vec, b: Vec) => Vec} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(v: Vec) => number} */
export const length = (v) => Math.sqrt(dot(v, v));
/** @type {(a: Vec, b: Vec) => number} */
export const distance = (a, b) => length(sub(a, b));
/** @type {(v: Vec) => Vec} */
export const unit = (v) => scale(v, 1 / (length(v) || 1));
/** @type {(a: Vec, b: Vec, share: number) => Vec} */
export const mix = (a, b, share) => add(a, sub(b, a), share);
/** @type {(component: (axis: number) => number) => Vec} */
export const byAxis = (component) => [component(0), component(1), component(2)];

/** Returns the same angle between −π and π. @type {(angle: number) => number} */
export const wrapAngle = (angle) => Math.atan2(Math.sin(angle), Math.cos(angle));

/** @type {(axis: Vec, angle: number) => Quat} */
export const turn = (axis, angle) => [...scale(axis, Math.sin(angle / 2)), Math.cos(angle / 2)];
/** @type {(q: Quat) => Quat} */
export const inverse = (q) => [-q[0], -q[1], -q[2], q[3]];

/** @type {(q: Quat) => Quat} */
export function normalise(q) {
  const size = Math.hypot(...q);
  return size ? [q[0] / size, q[1] / size, q[2] / size, q[3] / size] : IDENTITY;
}

/** Returns the rotation b followed by a. @type {(a: Quat, b: Quat) => Quat} */
export const multiply = (a, b) => [
  a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
  a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
  a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0],
  a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
];

/** @type {(q: Quat, v: Vec) => Vec} */
export function rotate(q, v) {
  /** @type {Vec} */
  const axis = [q[0], q[1], q[2]];
  return add(v, cross(axis, add(cross(axis, v), v, q[3])), 2);
}

/** Returns the angle about y from +z to where a rotation faces. @type {(q: Quat) => number} */
export function heading(q) {
  const ahead = rotate(q, [0, 0, 1]);
  return Math.atan2(ahead[0], ahead[2]);
}

/** Takes a point from a pose's frame to the world's. @type {(pose: Pose, point: Vec) => Vec} */
export const place = (pose, point) => add(pose.pos, rotate(pose.rot, point));

/** @type {(outer: Pose, inner: Pose) => Pose} */
export const compose = (outer, inner) => ({ pos: place(outer, inner.pos), rot: multiply(outer.rot, inner.rot) });

/** @type {(a: Pose, b: Pose, share: number) => Pose} */
export function blend(a, b, share) {
  const [p, q] = [a.rot, b.rot];
  const sign = p[0] * q[0] + p[1] * q[1] + p[2] * q[2] + p[3] * q[3] < 0 ? -1 : 1;
  const part = (/** @type {number} */ i) => p[i] * (1 - share) + q[i] * sign * share;
  return { pos: mix(a.pos, b.pos, share), rot: normalise([part(0), part(1), part(2), part(3)]) };
}

/** @type {(eye: Vec, forward: Vec) => Frame} */
export function looking(eye, forward) {
  const right = unit(cross(forward, UP));
  return { eye, right, up: cross(right, forward), forward };
}

/**
 * Returns the matrix whose rows each measure a point's offset from an origin.
 * @param {Vec} origin
 * @param {[along: Vec, plus: number][]} rows
 */
export function measuring(origin, rows) {
  const matrix = new Float32Array(16);
  rows.forEach(([along, plus], row) => {
    [...along, plus - dot(along, origin)].forEach((n, column) => (matrix[column * 4 + row] = n));
  });
  return matrix;
}
