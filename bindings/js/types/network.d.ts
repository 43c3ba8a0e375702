import type { Link, LoadOptions, PeerOptions } from "./options.js";
import type { Room } from "./room.js";

/** The settings of `simulate`. */
export interface NetworkOptions extends LoadOptions {
  /** The same seed and the same calls give the same run. The default is 1. */
  seed?: number;
  /** Each direction of every link. */
  link?: Link;
  /** Frames a second, 60 by default. */
  frameRate?: number;
}

/**
 * A whole room in virtual time, with no sockets. Time passes only in `advance` and `until`, which update
 * every room in each frame. A room's promises settle as it passes, so await them afterwards.
 */
export interface Network {
  /** Seconds since it was made. */
  readonly time: number;
  /** The rooms that are not closed. */
  readonly rooms: readonly Room[];

  /** Adds a peer, which is not ready until some time has passed. One that has the name already crashes first. */
  join(options: PeerOptions): Room;
  /** Lets so many seconds pass, and calls `frame` after each frame's updates. */
  advance(seconds: number, frame?: () => void): void;
  /** Lets time pass until something is so, by default that all rooms are ready. After the timeout, 30 s by default, it throws. */
  until(done?: () => unknown, timeout?: number): void;

  /** Sets every link that has no setting of its own, or with names one direction of one. */
  setLink(link: Link, from?: string, to?: string): void;
  /** Cuts these peers off from the others. */
  partition(names: string[]): void;
  /** Cuts both directions between two peers. */
  cut(a: string, b: string): void;
  /** Mends every cut. */
  heal(): void;
  /** Stops a peer with no goodbye. The others notice after about 5 s. */
  crash(name: string): void;
  /** Returns all that a peer has sent, to one other or to all, headers included. */
  traffic(from: string, to?: string): { datagrams: number; bytes: number };
  /** Closes every room at once, and frees the memory. */
  close(): void;
}
