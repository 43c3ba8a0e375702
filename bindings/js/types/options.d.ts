import type { Engine } from "./engine.js";
import type { Evidence } from "./events.js";
import type { RoomObject } from "./object.js";
import type { Scene, Vec3 } from "./scene.js";

/** How far loading has come. `total` is 0 where it is not known. */
export interface Progress {
  /** Fetching Baton's wasm, fetching the scene's files, connecting, or getting a level from the room. */
  stage: "wasm" | "scene" | "connect" | "level";
  bytes: number;
  total: number;
}

/** For anything that may be the first to need the wasm. */
export interface LoadOptions {
  /** Where `baton.wasm` is, if not beside the package's code. The first load counts. */
  wasm?: string | URL;
  onProgress?(progress: Progress): void;
}

/** One direction of a bad link. What is left out is perfect. */
export interface Link {
  /** Seconds one way. */
  delay?: number;
  /** Seconds by which the delay varies either way. */
  jitter?: number;
  /** The share of datagrams that are dropped, and that are repeated, 0 to 1. */
  loss?: number;
  duplication?: number;
  /** A bottleneck, in kbit/s. */
  bandwidth?: number;
}

/** Bounds on what owners may do, against cheats. The default is none. */
export interface Rules {
  maxSpeed?: number;
  /** How far an object may teleport, once a second. With `maxSpeed`, the default is not at all. */
  maxTeleport?: number;
  maxAcceleration?: number;
  /** How far from what it holds or keeps a peer may take an object. */
  reach?: number;
  /** The most taken from one peer in a second. The defaults are 2,000. */
  claimRate?: number;
  spawnRate?: number;
  /** Hosts replay other peers' objects, to catch flight and passing through walls. It needs the built-in engine. */
  audit?: boolean;
}

/** The steps and ranges of snapshots. */
export interface Precision {
  position?: number;
  rotationBits?: number;
  velocity?: number;
  spin?: number;
  maxVelocity?: number;
  maxSpin?: number;
}

/** A peer's settings, on a real network or a simulated one. */
export interface PeerOptions {
  /** Unique in the room. */
  name: string;
  /** The starting world. Any number of peers may bring the same one. Without one, the world comes from the room. */
  scene?: Scene;
  /** The game's own physics. With "none", nothing falls or collides, and the game moves things with `room.move`. */
  engine?: Engine | "none";
  /** Where this peer starts to look, so that it gets the nearest objects first. */
  focus?: Vec3;

  /** Ticks a second, 60 by default. Of this and the next five, those of the room's first peer count. */
  tickRate?: number;
  /** The edge of a cell of interest, 256 m by default. */
  cellSize?: number;
  /** The fewest hosts, 5 by default. */
  minHosts?: number;
  /** The least share of the peers that host, 0.2 by default. */
  hostShare?: number;
  precision?: Precision;
  rules?: Rules;

  /** How good a host this peer is, 0 to 1. The default is 0.5. */
  fitness?: number;
  /** Snapshots a second, 20 by default. */
  sendRate?: number;
  /** The most sent to any one peer, in kbit/s. The default is 256. */
  budget?: number;
  /** The most sent to all peers together, in kbit/s. */
  uploadLimit?: number;
  /** Shows other peers' objects slightly in the past (the default), or at the present. */
  smoothing?: "interpolate" | "predict";
  /** Pins how many seconds in the past. The default adapts. */
  delay?: number;

  /** Decides whether a peer may have an object whose policy is "request". The default grants what is not held. */
  grant?(object: RoomObject, peer: string): boolean;
  /**
   * Has the last word on each snapshot of another peer's object. It returns the rule that is broken: `move.rule`
   * to agree, nothing to excuse the move, or a rule of the game's own. It must only read the room.
   */
  validator?(object: RoomObject, move: Evidence): string | undefined;
  /** Is called inside `update` after every tick. It may do anything but call `update`. */
  onTick?(): void;
}

/** A STUN or TURN server. */
export interface IceServer {
  urls: string | string[];
  username?: string;
  credential?: string;
}

/** The settings of `join`. With `match`, `create` or `code`, the URL names a game, which has many rooms. */
export interface JoinOptions extends Omit<PeerOptions, "scene">, LoadOptions {
  /** The starting world, or the URL of its file. Models are fetched. In Node, a path will do. */
  scene?: Scene | string | URL;
  /** Joins the fullest open room that has fewer than this many peers, or makes one of this size. */
  match?: number;
  /** Makes a room of this size. Unless it is `listed`, only its `room.code` leads to it. */
  create?: number;
  /** Joins the room that has this code. Case, spaces and dashes do not matter. */
  code?: string;
  /** Lets lists and quick matches find the room, if this peer makes it. */
  listed?: boolean;
  /** Matches only rooms that have these, and gives them to a room that this peer makes. */
  properties?: Record<string, string>;
  /** For a signal server that demands one. */
  token?: string;
  /** Used besides those that the signal server names. None is built in. */
  iceServers?: IceServer[];
  /** In Node, uses only 127.0.0.1. That is the default if the URL's host is a loopback one. Browsers ignore it. */
  loopback?: boolean;
  /** The most that this peer uploads for others that cannot reach each other, in kbit/s. The default is 4,000. */
  relayLimit?: number;
  /** A bad link, added in each direction between this peer and all others. */
  link?: Link;
  /** Gives up the joining. It has no effect once `join` has resolved. */
  signal?: AbortSignal;
}

/** A room as the signal server describes it. */
export interface RoomInfo {
  /** The code of a game's room, or else the URL's path. */
  room: string;
  peers: number;
  /** How many it takes. 0 for a member of a room that a URL names. */
  size: number;
  listed: boolean;
  closed: boolean;
  /** Another player wrote these: show them as text. */
  properties: Record<string, string>;
}

/** The settings of `listRooms`. */
export interface ListOptions extends LoadOptions {
  /** Leaves out the rooms that lack any of these. */
  properties?: Record<string, string>;
  token?: string;
}
