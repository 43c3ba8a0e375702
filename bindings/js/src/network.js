/** @import * as Baton from "../types/index.js" */
/** @import { Runtime } from "./runtime.js" */
import { BatonError } from "./error.js";
import { Peer } from "./peer.js";
import { Room } from "./room.js";
import { stringify } from "./runtime.js";

/**
 * types/network.d.ts describes each member.
 * @implements {Baton.Network}
 */
export class Network {
  #runtime;
  #handle;
  #frameRate;
  #frames = 0;
  /** The part of a frame that advance has been asked for and has yet to run. */
  #owed = 0;
  #closed = false;
  /** @type {Map<string, { peer: Peer, room: Room }>} */
  #members = new Map();

  /**
   * @param {Runtime} runtime
   * @param {Omit<Baton.NetworkOptions, keyof Baton.LoadOptions>} options
   */
  constructor(runtime, { frameRate = 60, seed = 1, ...settings }) {
    if (!(frameRate >= 1 && frameRate <= 1000)) throw new BatonError("range", `frameRate is out of range: ${frameRate} is not from 1 to 1000`);
    this.#runtime = runtime;
    this.#frameRate = frameRate;
    this.#handle = runtime.call("simulate", 0, { seed, ...settings });
  }

  get time() {
    return this.#frames / this.#frameRate;
  }

  get rooms() {
    return [...this.#members.values()].map(({ room }) => room).filter((room) => !room.closed);
  }

  /** @type {Runtime["call"]} */
  #call(name, handle, args, ...extra) {
    if (this.#closed) throw new BatonError("closed", "the network is closed");
    return this.#runtime.call(name, handle, args, ...extra);
  }

  /** @param {Baton.PeerOptions} options */
  join({ scene, ...options }) {
    if (typeof scene === "string" || scene instanceof URL) throw new BatonError("invalid", "a simulated peer cannot fetch its scene: pass what loadScene gives");
    const peer = new Peer(this.#runtime, options, (settings, hooks) => this.#call("networkJoin", this.#handle, settings, stringify(scene), hooks));
    // Every frame updates the room, so the game's own call has nothing left to do.
    const room = new Room(peer, { update() {}, tellAway: () => peer.act("away", peer.away) });
    peer.heeded = true;
    this.#end(peer.name);
    this.#members.set(peer.name, { peer, room });
    return room;
  }

  /** @param {string} name */
  #end(name) {
    const peer = this.#members.get(name)?.peer;
    this.#members.delete(name);
    peer?.end();
    if (peer && !peer.updating) peer.update();
  }

  #frame() {
    if ([...this.#members.values()].some(({ peer }) => peer.updating)) {
      throw new BatonError("busy", "time cannot pass inside a room's listener or callback");
    }
    this.#call("advance", this.#handle, 1 / this.#frameRate);
    this.#frames++;
    for (const { peer } of this.#members.values()) peer.update();
  }

  /** @type {Baton.Network["advance"]} */
  advance(seconds, frame) {
    if (!(seconds >= 0 && seconds < Infinity)) throw new BatonError("range", `cannot advance by ${seconds} seconds`);
    const due = this.#owed + seconds * this.#frameRate;
    const frames = Math.floor(due + 1e-6);
    this.#owed = due - frames;
    for (let i = 0; i < frames; i++) {
      this.#frame();
      frame?.();
    }
  }

  /** @type {Baton.Network["until"]} */
  until(done = () => this.rooms.every((room) => room.ready), timeout = 30) {
    const deadline = this.time + timeout;
    while (!done()) {
      if (!(this.time < deadline)) throw new BatonError("timeout", `still not so after ${timeout} s: ${done}`);
      this.#frame();
    }
  }

  /** @type {Baton.Network["setLink"]} */
  setLink(link, from, to) { this.#call("networkLink", this.#handle, { link, from, to }); }
  /** @type {Baton.Network["partition"]} */
  partition(names) { this.#call("partition", this.#handle, names); }
  /** @type {Baton.Network["cut"]} */
  cut(from, to) { this.#call("cut", this.#handle, { from, to }); }
  heal() { this.#call("heal", this.#handle); }
  /** @type {Baton.Network["traffic"]} */
  traffic(from, to) { return this.#call("traffic", this.#handle, { from, to }); }

  /** @param {string} name */
  crash(name) {
    this.#call("crash", this.#handle, name);
    this.#end(name);
  }

  close() {
    if (this.#closed) return;
    this.#call("networkClose", this.#handle);
    this.#closed = true;
    for (const name of this.#members.keys()) this.#end(name);
  }
}
