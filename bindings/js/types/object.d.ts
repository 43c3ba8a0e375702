import type { FullBody, Joint, Json, Quat, Vec3 } from "./scene.js";

/** A position and a rotation. */
export interface Pose {
  pos: Vec3;
  rot: Quat;
}

/** A pose with its velocity, and its spin in rad/s about the world's axes. */
export interface Motion extends Pose {
  vel: Vec3;
  spin: Vec3;
}

/** A vehicle's inputs. */
export interface Controls {
  /** −1 to 1. */
  throttle: number;
  /** −1 to 1, positive left. */
  steer: number;
  /** 0 to 1. */
  brake: number;
}

/** What a character is trying to do. */
export interface Gait {
  /** The velocity that it wants over its ground. Y is ignored. */
  vel: Vec3;
  /** How fast it turns to its left, in rad/s. */
  turn: number;
  crouch: boolean;
}

/** One of a vehicle's wheels. Its pose is in the vehicle's frame, and its axle is the x axis. */
export interface Wheel extends Pose {
  radius: number;
  grounded: boolean;
  /** How fast it slides to its left over the ground. */
  slip: number;
}

/** What a game sends or stores. Text goes as UTF-8, bytes go as they are, and anything else goes as JSON. */
export type Data = string | ArrayBuffer | ArrayBufferView | Json | object;

/** Bytes from a game, in the three ways to read them. */
export interface Payload {
  /** As text. */
  readonly data: string;
  readonly bytes: Uint8Array;
  /** Parsed, or undefined if they are not JSON. Another player wrote it, so check its shape. */
  readonly json: any;
}

/**
 * One body in the room. It is the same JavaScript object for as long as the body exists, and afterwards
 * keeps its last values. Reading is cheap, and every array that it gives is a copy.
 *
 * `pos`, `rot`, `vel` and `spin` are the logic state at `room.time`: exact on the owner, and predicted
 * elsewhere. Draw `shown` instead.
 */
export interface RoomObject extends Readonly<Motion>, Payload {
  readonly name: string;
  /** Its place in `room.poses`. It means nothing to other peers, and is used again after a despawn. */
  readonly id: number;
  /** The description that it was made from. Once the room is closed, it throws unless it was read before. */
  readonly body: FullBody;
  /** It has been despawned, or the room is closed. */
  readonly gone: boolean;
  readonly static: boolean;

  /** The peer that simulates it. Empty if it is static, and for a moment if the owner has not been met. */
  readonly owner: string;
  /** This peer owns it. */
  readonly mine: boolean;
  /** Its owner drives it or has grabbed it. */
  readonly held: boolean;
  /** This peer's engine moves it: it is this peer's, or about to meet something that is. */
  readonly simulated: boolean;
  /** Its state is kept up to date here. See `room.focus`. */
  readonly inInterest: boolean;

  /** The pose to draw in this frame, and the moment on the room clock that it depicts. */
  readonly shown: Pose & { time: number };
  readonly asleep: boolean;
  /** The game's own 16 bits. `data`, `bytes` and `json` are its own 256 bytes. */
  readonly state: number;

  /** What its driver last set. */
  readonly controls: Controls;
  /** Front left, front right, rear left, rear right. Empty unless it is a vehicle of the built-in engine. */
  readonly wheels: Wheel[];
  /** What a character's owner last set. */
  readonly gait: Gait;
  /** A character stands on something. */
  readonly grounded: boolean;
  /** What it stands on, with the built-in engine. */
  readonly ground: RoomObject | undefined;
  /** What it is attached to. */
  readonly parent: RoomObject | undefined;
  /** The number of its seat in the parent. */
  readonly seat: number | undefined;
  /** Its present joints, by ID. */
  readonly joints: Record<string, Joint>;
}

/** An object, or its name. */
export type Target = RoomObject | string;
