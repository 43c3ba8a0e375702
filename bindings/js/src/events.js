/** @import { ErrorCode, Events, RoomObject } from "../types/index.js" */
/** @import { Packed } from "./payload.js" */
/** @import { Peer } from "./peer.js" */
import { BatonError } from "./error.js";
import { pack, withPayload } from "./payload.js";

/**
 * An event as ../wasm/events.go gives it. A field is there only if the kind has it.
 * @typedef {object} RawEvent
 * @property {string} kind
 * @property {string} peer
 * @property {string} object
 * @property {number} id
 * @property {boolean} [held]
 * @property {string} key
 * @property {string} [player]
 * @property {string} [parent]
 * @property {number} question
 * @property {Packed} [data]
 * @property {ErrorCode} [code]
 * @property {string} message
 * @property {any} details
 * @property {RoomObject} [target] What a spawn or despawn is about, which is added on this side.
 */

/** The most events that wait for a game that has not begun to listen. The oldest half then goes. */
const MAX_WAITING = 100_000;

/** @param {RawEvent} event */
export const errorOf = ({ code, message }) => code && new BatonError(code, message);

/**
 * Gives each kind of event its public shape.
 * @type {{ [Kind in keyof Events]: (event: RawEvent, peer: Peer) => Events[Kind] }}
 */
const shapes = {
  ready: ({ details }, { name }) => ({ name, room: details.room }),
  room: ({ details }) => details,
  joined: ({ peer }) => ({ peer }),
  left: ({ peer }) => ({ peer }),
  spawned: ({ object }) => ({ object }),
  despawned: ({ object }) => ({ object }),
  owner: ({ object, peer, held = false }) => ({ object, owner: peer, held }),
  revoked: ({ object, peer, message }) => ({ object, owner: peer, message }),
  message: ({ peer, data }) => withPayload({ from: peer }, data),
  asked: ({ peer, question, data }, self) => withPayload({ from: peer, answer: (answer) => self.act("answer", { question, data: pack(answer) }) }, data),
  value: ({ key, data, player, peer }) => ({ key, value: withPayload({}, data).json, player, peer }),
  taken: ({ object, peer, data }) => withPayload({ object, peer }, data),
  refused: ({ object, message }) => ({ object, message }),
  attached: ({ object, parent = "" }) => ({ object, parent }),
  detached: ({ object }) => ({ object }),
  joint_removed: ({ object, key }) => ({ object, id: key }),
  contact: ({ details }) => details,
  violation: ({ peer, object, details }) => ({ peer, object, ...details }),
  convicted: ({ peer, object, details }) => ({ peer, object, ...details }),
  removed: ({ peer, details }) => ({ peer, voters: details.voters }),
  error: ({ code = "internal", message }) => new BatonError(code, message),
  closed: (event) => ({ error: errorOf(event) }),
};

/** Holds a room's events until they can go to its listeners. */
export class Listeners {
  #peer;
  /** @type {Map<string, readonly { listener: (event: any) => void }[]>} */
  #byKind = new Map();
  /** @type {RawEvent[]} */
  #waiting = [];
  /** Objects that were gone before their spawn could be reported. @type {WeakSet<RoomObject>} */
  #unseen = new WeakSet();

  /** @param {Peer} peer */
  constructor(peer) {
    this.#peer = peer;
  }

  /**
   * @param {string} kind
   * @param {(event: any) => void} listener
   */
  add(kind, listener) {
    if (!Object.hasOwn(shapes, kind)) {
      throw new BatonError("invalid", `there is no event "${kind}": use one of ${Object.keys(shapes).join(", ")}`);
    }
    if (typeof listener !== "function") throw new BatonError("invalid", `the listener for "${kind}" is not a function`);
    const entry = { listener };
    this.#byKind.set(kind, [...this.#of(kind), entry]);
    return () => void this.#byKind.set(kind, this.#of(kind).filter((other) => other !== entry));
  }

  /** @param {string} kind */
  has(kind) {
    return this.#of(kind).length > 0;
  }

  /** @param {string} kind */
  #of(kind) {
    return this.#byKind.get(kind) ?? [];
  }

  /** @param {RawEvent} event */
  queue(event) {
    if (this.#waiting.length >= MAX_WAITING) {
      const message = `${MAX_WAITING / 2} events were dropped before the game began to listen`;
      this.#waiting.splice(0, MAX_WAITING / 2, { ...event, kind: "error", code: "busy", message });
    }
    if (Object.hasOwn(shapes, event.kind)) this.#waiting.push(event);
  }

  /**
   * Passes over an object that came and went unseen, so that a listener for a spawn always finds it.
   * @param {RawEvent} event
   */
  #passOver({ kind, target }) {
    if (kind === "spawned" && target?.gone) this.#unseen.add(target);
    return (kind === "spawned" || kind === "despawned") && (!target || this.#unseen.has(target));
  }

  /**
   * Calls the listeners. One that throws does not cost the others their events.
   * @param {unknown[]} thrown
   */
  deliver(thrown) {
    if (this.#waiting.length === 0) return;
    for (const raw of this.#waiting.splice(0)) {
      if (this.#passOver(raw)) continue;
      const entries = this.#of(raw.kind);
      if (entries.length === 0 && raw.code && (raw.kind === "error" || raw.kind === "closed")) {
        console.warn(`Baton (${this.#peer.name}): ${raw.message}`);
      }
      const event = entries.length > 0 && shapes[/** @type {keyof Events} */ (raw.kind)](raw, this.#peer);
      for (const { listener } of entries) {
        try {
          listener(event);
        } catch (error) {
          thrown.push(error);
        }
      }
    }
  }
}
