import type { Motion } from "./object.js";
import type { FullBody, Vec3 } from "./scene.js";

/** What an engine moves. */
export interface BodyState extends Motion {
  asleep: boolean;
}

/**
 * A physics engine that a game brings in place of the built-in one.
 *
 * The room adds every object. Before each step it overwrites those that other peers own, and afterwards
 * it reads back its own. IDs are small, start at zero and are used again after `remove`; they are not
 * the objects' `id`s. The methods may read objects, but must not act on the room.
 */
export interface Engine {
  /** Makes a body, in the pose that the description gives. Throwing refuses it. */
  add(id: number, body: FullBody): void;
  remove(id: number): void;
  /** Overwrites the state of a body that is not static. The room uses `state` again, so copy from it. */
  setState(id: number, state: BodyState): void;
  /** Returns the state of a body that is not static. It is read at once, so it may be the same object each time. */
  state(id: number): BodyState;
  /** Advances the world by one tick, of so many seconds. */
  step(seconds: number): void;
  /** Gives the pairs of bodies that touched in the last step. Ownership spreads along them. */
  contacts(): Iterable<[number, number]>;

  /** Gives the bodies that have moved or fallen asleep since the last call, so that those at rest cost nothing. */
  moved?(): Iterable<number>;
  /** Describes a pair that `contacts` gave, in either order: the normal is from a to b, and the impulse in N·s. */
  contact?(a: number, b: number): { pos: Vec3; normal: Vec3; impulse: number };
  /** Returns the first static surface that would stop a body on a line, so that guesses stay out of walls. */
  castStatic?(id: number, from: Vec3, to: Vec3): { pos: Vec3; normal: Vec3 } | undefined;
}
