/** @import * as Baton from "../types/index.js" */
/** @import { Peer } from "./peer.js" */
import { withPayload } from "./payload.js";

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
    this.#change("put", key, { value: value ?? null });
  }

  /** @type {Baton.Values["add"]} */
  add(key, amount) {
    this.#change("add", key, { amount });
  }

  all() {
    return this.#peer.read("values", { player: this.#player });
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
