/** @import { Quat, Vec3 } from "@baton/baton" */

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

/** Returns a + b × scale. @type {(a: Vec3, b: Vec3, scale?: number) => Vec3} */
export const add = (a, b, scale = 1) => [a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale];

/** @type {(a: Vec3, b: Vec3) => number} */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

/** The level direction of a yaw. Zero is +z, and more is to the left. @type {(yaw: number) => Vec3} */
export const heading = (yaw) => [Math.sin(yaw), 0, Math.cos(yaw)];

/** @type {(from: Vec3, to: Vec3) => number} */
export const bearing = (from, to) => Math.atan2(to[0] - from[0], to[2] - from[2]);

/** @type {(rot: Quat) => number} */
export const yawOf = ([x, y, z, w]) => Math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y));

/** The shorter turn from one yaw to another. @type {(from: number, to: number) => number} */
export const turn = (from, to) => Math.atan2(Math.sin(to - from), Math.cos(to - from));

/**
 * @param {unknown} value
 * @returns {value is Vec3}
 */
export const isPoint = (value) =>
  Array.isArray(value) && value.length === 3 && value.every((n) => typeof n === "number" && Math.abs(n) < 1000);
