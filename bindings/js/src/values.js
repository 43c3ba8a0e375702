/** @import * as Baton from "../types/index.js" */
/** @import { Peer } from "./peer.js" */
import { BatonError } from "./error.js";
import { withPayload } from "./payload.js";
import { stringify } from "./runtime.js";

/** The most keys that are remembered, since a game may ask for any number that do not exist. */
const MAX_CACHED = 10_000;

/** @implements {Baton.Values} */
export class Values {
  #peer;
  #player;

  /**
   * @param {Peer} peer
   * @param {string} player Empty for the room.
   */
  constructor(peer, player) {
    this.#peer = peer;
    this.#player = player;
  }

  /** @param {string} key */
  get(key) {
    const { cachedValues, inside, closed } = this.#peer;
    let cache = cachedValues.get(this.#player);
    // Inside an update, the events that would clear the cache have not come yet.
    if (closed || (cache?.has(key) && !inside)) return cache?.get(key);
    if (cachedValues.size >= MAX_CACHED) cachedValues.clear();
    if (!cache || cache.size >= MAX_CACHED) cachedValues.set(this.#player, (cache = new Map()));
    const { json } = withPayload({}, this.#peer.read("value", { player: this.#player, key }));
    cache.set(key, json);
    return json;
  }

  /** @type {Baton.Values["put"]} */
  put(key, value) {
    const text = stringify(value ?? null) ?? "null";
    // Otherwise a score that has become NaN would be deleted for the whole room.
    if (text === "null" && value !== null && value !== undefined) {
      throw new BatonError("invalid", `JSON cannot spell ${value}: to delete "${key}", put null`);
    }
    this.#change("put", key, { value: JSON.parse(text) });
  }

  /** @type {Baton.Values["add"]} */
  add(key, amount) {
    this.#change("add", key, { amount });
  }

  all() {
    if (this.#peer.closed) return structuredClone(Object.fromEntries(this.#peer.cachedValues.get(this.#player) ?? []));
    return this.#peer.read("values", this.#player);
  }

  /**
   * @param {string} op
   * @param {string} key
   * @param {object} fields
   */
  #change(op, key, fields) {
    this.#peer.cachedValues.get(this.#player)?.delete(key);
    this.#peer.act(op, { player: this.#player, key, ...fields });
  }
}
