/** @import * as Baton from "../types/index.js" */
/** @import { RawEvent } from "./events.js" */
/** @import { Runtime } from "./runtime.js" */
import { BatonError } from "./error.js";
import { errorOf, Listeners } from "./events.js";
import { hooksOf } from "./hooks.js";
import { Objects } from "./objects.js";
import { withPayload } from "./payload.js";

/**
 * A promise with the functions that settle it.
 * @template T
 * @typedef {{ promise: Promise<T>, resolve(value: T): void, reject(error: unknown): void }} Pending
 */

/**
 * @template T
 * @returns {Pending<T>}
 */
export function pending() {
  const made = /** @type {Pending<T>} */ ({});
  made.promise = new Promise((resolve, reject) => Object.assign(made, { resolve, reject }));
  return made;
}

/** The state behind a Room, and its life from joining to closing. A game never sees it. */
export class Peer {
  ready = false;
  leaving = false;
  closed = false;
  /** Whether the game has begun to listen or to update. Until then, its events wait. */
  heeded = false;
  /** Whether Go is in an update, from which the game's callbacks come. */
  inside = false;
  /** The game's own setAway. */
  away = false;
  code = "";
  listeners = new Listeners(this);
  /** What the game's callbacks have thrown. @type {unknown[]} */
  thrown = [];
  /** @type {Map<string, Map<string, unknown>>} */
  cachedValues = new Map();
  /** @type {Map<string, Pending<boolean>>} */
  takes = new Map();
  /** @type {Map<number, Pending<Baton.Payload>>} */
  questions = new Map();
  /** @type {Pending<Baton.Scene>[]} */
  saves = [];
  /** It settles with nothing once the room is ready, or with why it never will be. @type {Pending<BatonError | void>} */
  started = pending();
  /** It resolves once everything is freed. @type {Pending<unknown>} */
  freed = pending();
  /** @type {Baton.LoadOptions["onProgress"]} */
  onProgress;

  updating = false;
  /** The latest answers to calls without arguments. @type {Map<string, { answer: any, update: number }>} */
  #facts = new Map();
  #updates = 0;
  #lastClock = new Float64Array();

  /**
   * @param {Runtime} runtime
   * @param {Omit<Baton.PeerOptions, "scene">} options
   * @param {(settings: object, hooks: object) => number} join Returns the room's handle.
   */
  constructor(runtime, { engine, grant, validator, onTick, ...settings }, join) {
    this.runtime = runtime;
    this.name = settings.name;
    const hooks = hooksOf(this, { engine, grant, validator, onTick });
    this.handle = join({ ...settings, engine: hooks.engine ? undefined : engine }, hooks);
    this.objects = new Objects(runtime, this.handle);
  }

  /**
   * Makes a call that changes nothing.
   * @param {string} name
   * @param {unknown} [args]
   */
  read(name, args) {
    if (this.closed) throw new BatonError("closed", "this peer has left the room");
    return this.runtime.call(name, this.handle, args);
  }

  /**
   * Makes a call that may change the room.
   * @param {string} name
   * @param {unknown} [args]
   */
  act(name, args) {
    this.objects.touch();
    return this.read(name, args);
  }

  /**
   * Returns what a call gives, asking at most once an update. It outlasts the room.
   * @param {"peers" | "hosts" | "rules" | "info"} name
   */
  fact(name) {
    let fact = this.#facts.get(name);
    if (!fact || (fact.update !== this.#updates && !this.closed)) {
      this.#facts.set(name, (fact = { answer: Object.freeze(this.read(name)), update: this.#updates }));
    }
    return fact.answer;
  }

  get clock() {
    if (this.closed) return this.#lastClock;
    this.runtime.exports.readRoom(this.handle);
    return this.runtime.record;
  }

  update() {
    if (this.updating) throw new BatonError("busy", "a room cannot be updated from one of its own listeners or callbacks");
    this.updating = true;
    try {
      if (!this.closed) this.#step();
      if (this.heeded) this.listeners.deliver(this.thrown);
    } finally {
      this.updating = false;
    }
    if (this.thrown.length === 0) return;
    const thrown = this.thrown.splice(0);
    throw thrown.length === 1 ? thrown[0] : new AggregateError(thrown, `the game's callbacks threw ${thrown.length} times, first: ${thrown[0]}`);
  }

  #step() {
    /** @type {RawEvent[] | undefined} */
    let events;
    this.inside = true;
    try {
      events = this.runtime.call("update", this.handle);
    } catch (error) {
      this.end(/** @type {BatonError} */ (error));
    }
    this.inside = false;
    this.#updates++;
    this.objects.touch();
    if (events) for (const event of events) this.#take(event);
  }

  /**
   * Brings this side up to date with an event, before any listener runs.
   * @param {RawEvent} event
   */
  #take(event) {
    switch (event.kind) {
      case "closed":
        return this.end(errorOf(event));
      case "ready":
        for (const id of event.details.ids) this.objects.at(id);
        this.cachedValues.clear();
        this.code = event.details.room;
        this.ready = true;
        this.started.resolve();
        break;
      case "progress":
        this.onProgress?.({ stage: "level", ...event.details });
        break;
      case "spawned":
        event.target = this.objects.at(event.id);
        break;
      case "despawned":
        event.target = this.objects.despawned(event.id);
        break;
      case "removed":
        this.leaving ||= event.peer === this.name;
        break;
      case "value":
        this.cachedValues.get(event.player ?? "")?.delete(event.key);
        break;
      case "taken":
      case "refused":
        this.takes.get(event.object)?.resolve(event.kind === "taken" && event.peer === this.name);
        this.takes.delete(event.object);
        break;
      case "answered":
        if (event.code) this.questions.get(event.question)?.reject(errorOf(event));
        else this.questions.get(event.question)?.resolve(withPayload({}, event.data));
        this.questions.delete(event.question);
        break;
      case "saved":
        this.saves.shift()?.resolve(withPayload({}, event.data).json);
        if (event.code) this.listeners.queue({ ...event, kind: "error" });
        break;
    }
    this.listeners.queue(event);
  }

  /** Copies what a game may still read, as for a final score, before Go forgets the room. */
  #keepLastValues() {
    this.#lastClock = this.clock.slice();
    this.objects.close();
    if (!this.ready) return;
    for (const name of /** @type {const} */ (["peers", "hosts", "rules", "info"])) this.fact(name);
    for (const player of new Set(["", ...this.fact("peers"), ...this.cachedValues.keys()])) {
      this.cachedValues.set(player, new Map(Object.entries(this.read("values", player))));
    }
  }

  leave() {
    if (!this.closed && !this.leaving) this.act("leave");
    this.leaving = true;
  }

  /**
   * Closes the room at once. The next update delivers the last events.
   * @param {BatonError} [error] Why, unless the game left.
   */
  end(error) {
    if (this.closed) return;
    // The goodbye goes first, since a page that is being closed may be stopped at any moment.
    const closing = this.runtime.wait("close", this.handle).finally(() => this.runtime.call("forget", this.handle));
    closing.then(this.freed.resolve, this.freed.resolve);
    if (!this.runtime.crashed) this.#keepLastValues();
    this.closed = true;
    this.ready = false;
    const cause = error ?? new BatonError("closed", "this peer has left the room");
    this.started.resolve(cause);
    for (const take of this.takes.values()) take.resolve(false);
    for (const waiting of [...this.questions.values(), ...this.saves]) waiting.reject(cause);
    this.listeners.queue(/** @type {RawEvent} */ ({ kind: "closed", code: error?.code, message: error?.message }));
  }
}
