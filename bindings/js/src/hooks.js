// Wraps a game's functions for ../wasm/game.go. Nothing may be thrown through Go, so it is kept for later.
/** @import { BodyState, Engine, PeerOptions } from "../types/index.js" */
/** @import { Peer } from "./peer.js" */
import { BatonError, messageOf } from "./error.js";
import { fullBody } from "./object.js";
import { Motion, vectorAt } from "./record.js";

/**
 * @template {unknown[]} Args, Result
 * @param {Peer} peer
 * @param {(...args: Args) => Result} run
 * @param {Result} [otherwise]
 * @returns {(...args: Args) => Result | undefined}
 */
function caught(peer, run, otherwise) {
  return (...args) => {
    try {
      return run(...args);
    } catch (error) {
      peer.thrown.push(error);
      return otherwise;
    }
  };
}

/**
 * @param {Peer} peer
 * @param {Pick<PeerOptions, "engine" | "grant" | "validator" | "onTick">} options
 */
export function hooksOf(peer, { engine, grant, validator, onTick }) {
  const object = (/** @type {number} */ id) => /** @type {import("./object.js").RoomObject} */ (peer.objects.at(id));
  /** @type {(id: number, name: string) => boolean} */
  const granted = (id, name) => Boolean(grant?.(object(id), name));
  /** @type {(id: number, move: string) => string} */
  const judged = (id, move) => String(validator?.(object(id), JSON.parse(move)) || "");
  const ticked = () => {
    peer.objects.touch();
    onTick?.();
  };
  return {
    engine: engine && typeof engine !== "string" && engineHooks(peer, engine),
    grant: grant && caught(peer, granted, false),
    validator: validator && caught(peer, judged, ""),
    onTick: onTick && caught(peer, ticked),
  };
}

/**
 * @param {Peer} peer
 * @param {Engine} engine
 */
function engineHooks(peer, engine) {
  for (const method of /** @type {const} */ (["add", "remove", "setState", "state", "step", "contacts"])) {
    if (typeof engine[method] !== "function") throw new BatonError("invalid", `the engine has no method ${method}`);
  }
  const { runtime } = peer;
  const noIds = new Uint8Array();
  const bytesOf = (/** @type {Iterable<number>} */ ids) => new Uint8Array(Int32Array.from(ids).buffer);
  /** @type {BodyState} */
  const state = { pos: [0, 0, 0], rot: [0, 0, 0, 1], vel: [0, 0, 0], spin: [0, 0, 0], asleep: false };

  /** @type {(to: number[], at: number) => void} */
  function read(to, at) {
    for (let i = 0; i < to.length; i++) to[i] = runtime.record[at + i];
  }

  /** @param {number} id */
  function setState(id) {
    read(state.pos, Motion.pos);
    read(state.rot, Motion.rot);
    read(state.vel, Motion.vel);
    read(state.spin, Motion.spin);
    state.asleep = runtime.record[Motion.asleep] !== 0;
    engine.setState(id, state);
  }

  /** @type {(from: number[], at: number, size: number) => void} */
  function put(from, at, size) {
    for (let i = 0; i < size; i++) {
      if (!Number.isFinite(from?.[i])) throw new BatonError("range", `the engine gave ${from} where ${size} finite numbers are due`);
      runtime.record[at + i] = from[i];
    }
  }

  /** @param {number} id */
  function getState(id) {
    const { pos, rot, vel, spin, asleep } = engine.state(id);
    put(pos, Motion.pos, 3);
    put(rot, Motion.rot, 4);
    put(vel, Motion.vel, 3);
    put(spin, Motion.spin, 3);
    runtime.record[Motion.asleep] = asleep ? 1 : 0;
    return true;
  }

  /** @param {{ pos: number[], normal: number[], impulse?: number } | undefined} touch */
  function write(touch) {
    if (touch) put([...touch.pos, ...touch.normal, touch.impulse ?? 0], 0, 7);
    return Boolean(touch);
  }

  /** @type {(a: number, b: number) => boolean} */
  const contact = (a, b) => write(engine.contact?.(a, b));

  /** @param {number} id */
  const castStatic = (id) => write(engine.castStatic?.(id, vectorAt(runtime.record, 0), vectorAt(runtime.record, 3)));

  return {
    /** @type {(id: number, body: string) => string | void} */
    add(id, body) {
      try {
        engine.add(id, fullBody(JSON.parse(body)));
      } catch (error) {
        return `the engine refused it: ${messageOf(error)}`;
      }
    },
    remove: caught(peer, (/** @type {number} */ id) => void engine.remove(id)),
    step: caught(peer, (/** @type {number} */ seconds) => void engine.step(seconds)),
    setState: caught(peer, setState),
    state: caught(peer, getState),
    contacts: caught(peer, () => bytesOf([...engine.contacts()].flatMap(([a, b]) => [a, b])), noIds),
    moved: engine.moved && caught(peer, () => bytesOf(engine.moved?.() ?? []), noIds),
    contact: engine.contact && caught(peer, contact),
    castStatic: engine.castStatic && caught(peer, castStatic),
  };
}
