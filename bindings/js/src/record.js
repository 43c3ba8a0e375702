// The layouts of the numbers that pass in memory. ../wasm/read.go has the other half of each.
/** @import { Pose, Quat, Vec3 } from "../types/index.js" */

/** The parts of an object that can be read. */
export const Part = { flags: 0, motion: 1, shown: 2, effort: 3, wheels: 4, name: 5, owner: 6, data: 7, ground: 8 };
export const Flags = { static: 0, mine: 1, held: 2, simulated: 3, inInterest: 4, parent: 5, seat: 6 };
export const Motion = { pos: 0, rot: 3, vel: 7, spin: 10, asleep: 13, state: 14 };
export const Clock = { time: 0, frameTime: 1, tickRate: 2, cellSize: 3 };
export const POSE_SIZE = 7;
export const WHEEL_SIZE = 10;

/** @type {(record: Float64Array, at: number) => Vec3} */
export const vectorAt = (record, at) => [record[at], record[at + 1], record[at + 2]];

/** @type {(record: Float64Array, at: number) => Quat} */
export const rotationAt = (record, at) => [record[at], record[at + 1], record[at + 2], record[at + 3]];

/** @type {(record: Float64Array, at: number) => Pose} */
export const poseAt = (record, at) => ({ pos: vectorAt(record, at), rot: rotationAt(record, at + 3) });
