import type { Network, NetworkOptions } from "./network.js";
import type { JoinOptions, ListOptions, LoadOptions, RoomInfo } from "./options.js";
import type { Room } from "./room.js";
import type { Scene } from "./scene.js";

export type * from "./engine.js";
export type * from "./events.js";
export type * from "./network.js";
export type * from "./object.js";
export type * from "./options.js";
export type * from "./room.js";
export type * from "./scene.js";

/**
 * Joins the room at a URL such as `wss://example.org/garage`, or founds it. It resolves once the room is ready.
 *
 * ```js
 * const room = await join("ws://127.0.0.1:7400/yard", { name: "red", scene: "yard.json" });
 * room.enter("car");
 * room.drive("car", { throttle: 1 });
 * room.update(); // once a frame
 * ```
 */
export function join(url: string | URL, options: JoinOptions): Promise<Room>;

/** Returns a game's listed rooms that take newcomers, fullest first. */
export function listRooms(url: string | URL, options?: ListOptions): Promise<RoomInfo[]>;

/** Makes a simulated network, on which a game can test itself with many peers and bad links. */
export function simulate(options?: NetworkOptions): Promise<Network>;

/**
 * Reads and checks a scene, and replaces its models by their triangles. Their URLs are relative to the
 * scene's file, or else to the page or to Node's working directory. `join` does this itself.
 */
export function loadScene(scene: Scene | string | URL, options?: LoadOptions): Promise<Scene>;

/** Fetches and compiles the wasm ahead of time, such as behind a menu. Everything else does so when it must. */
export function load(options?: LoadOptions): Promise<void>;

/** Why something failed. Later versions may add codes. */
export type ErrorCode =
  | "invalid" // an argument, an option or a scene is malformed
  | "range" // a number or a size is out of range
  | "unknown" // the room has no such object or peer
  | "name_taken" // another object or peer has the name
  | "taken" // another peer holds the object
  | "not_owner" // this peer must own or hold the object first
  | "unsuitable" // the object is of the wrong kind, such as a crate to drive
  | "full" // the room has all the objects or values that it can
  | "busy" // a queue is full, or update was called from inside itself
  | "timeout"
  | "not_ready"
  | "closed" // this peer has left
  | "removed" // the hosts voted this peer out
  | "other_scene" // the room was started from another scene than this peer's
  | "unreachable" // the signal server or the room's peers cannot be reached
  | "load" // the wasm or a scene's file cannot be fetched
  | "unsupported" // there is no WebRTC here
  | "internal" // a fault in Baton, after which the room is closed
  // The signal server's refusals:
  | "version"
  | "origin"
  | "token"
  | "replaced"
  | "room_full"
  | "room_closed"
  | "no_room"
  | "server_full"
  | "rate"
  | "draining";

/** What Baton throws and rejects with. */
export class BatonError extends Error {
  constructor(code: ErrorCode, message: string, options?: ErrorOptions);
  readonly code: ErrorCode;
}
