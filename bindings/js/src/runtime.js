// Starts the Go program of ../wasm, and calls it.
/** @import { ErrorCode, LoadOptions, Progress } from "../types/index.js" */
import { install, wasmSize } from "../dist/go.js";
import { download, loadError } from "./download.js";
import { BatonError, messageOf } from "./error.js";
import { platform } from "./platform.js";

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} mem
 * @property {() => number} recordAddress
 * @property {(room: number) => void} readRoom
 * @property {(room: number) => number} readPoses
 * @property {(room: number, id: number, part: number) => void} readObject
 */

const RECORD_SIZE = 40;

/** One instance of the Go program, which serves any number of rooms. */
export class Runtime {
  /** @type {Record<string, (...args: unknown[]) => string | null | BatonError>} */
  #calls = {};
  #record = new Float64Array();
  #recordAddress = 0;
  /** @type {BatonError | undefined} */
  #crash;
  /** The global object as Go sees it, so that nothing is added to the page's. */
  scope = /** @type {Record<string, any>} */ ({
    ...{ Object, Array, Uint8Array, Date, Promise, String, AbortController, TextEncoder, TextDecoder, crypto, performance },
    fetch: (/** @type {string} */ url, /** @type {RequestInit} */ init) => fetch(url, init),
    window: {},
    baton: { calls: this.#calls, error: (/** @type {ErrorCode} */ code, /** @type {string} */ message) => new BatonError(code, message) },
  });
  exports = /** @type {Exports} */ ({});

  /** @param {WebAssembly.Module} module */
  async start(module) {
    install(this.scope, platform.setTimeout);
    const go = new this.scope.Go();
    go.exit = () => (this.#crash = new BatonError("internal", "Baton's wasm has crashed: the console says why"));
    const instance = await WebAssembly.instantiate(module, go.importObject);
    go.run(instance); // It returns to us once main waits.
    this.exports = /** @type {Exports} */ (/** @type {unknown} */ (instance.exports));
    this.#recordAddress = this.exports.recordAddress() >>> 0;
    return this;
  }

  get crashed() {
    return this.#crash !== undefined;
  }

  /** The numbers that pass to and from Go. Ask for it after each call, since memory moves as it grows. */
  get record() {
    if (this.#record.length === 0) this.#record = new Float64Array(this.exports.mem.buffer, this.#recordAddress, RECORD_SIZE);
    return this.#record;
  }

  /**
   * Returns what a call gives, or undefined.
   * @param {string} name
   * @param {number} handle
   * @param {unknown} [args]
   * @param {unknown[]} extra
   * @returns {any}
   */
  call(name, handle, args, ...extra) {
    const answer = this.#crash ?? this.#calls[name](handle, stringify(args, listVectors), ...extra);
    const text = textOf(this.#crash ?? answer);
    return text === null ? undefined : JSON.parse(text);
  }

  /**
   * Makes a call that waits, and returns its JSON.
   * @param {string} name
   * @param {number} handle
   * @param {unknown} [args]
   * @param {unknown[]} extra
   */
  async wait(name, handle, args, ...extra) {
    return textOf(this.#crash ?? (await new Promise((resolve) => this.#calls[name](handle, stringify(args, listVectors), ...extra, resolve))));
  }
}

/** Lets a typed array or a three.js vector stand for a list of numbers. @type {(key: string, value: any) => unknown} */
const listVectors = (_, value) => (value?.isVector3 || value?.isQuaternion || value?.BYTES_PER_ELEMENT ? [...value] : value);

/**
 * @param {unknown} value
 * @param {typeof listVectors} [replacer]
 */
export function stringify(value, replacer) {
  try {
    return JSON.stringify(value, replacer);
  } catch (cause) {
    throw new BatonError("invalid", messageOf(cause), { cause });
  }
}

/** @param {string | null | BatonError} answer */
function textOf(answer) {
  if (!(answer instanceof BatonError)) return answer;
  // It is made anew so that its stack leads to the game's call, not into the wasm.
  throw new BatonError(answer.code, answer.message.replace(/not null$/, "not null, NaN or Infinity"));
}

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;
/** @type {Set<(progress: Progress) => void>} */
const watchers = new Set();
/** @type {Map<boolean, Promise<Runtime>>} */
const runtimes = new Map();

/** @param {URL} url */
async function compile(url) {
  let bytes = 0;
  try {
    const body = await download(url, (more) => {
      bytes += more;
      for (const watcher of watchers) watcher({ stage: "wasm", bytes, total: wasmSize });
    });
    // The type is stated here, since many a server does not know it.
    return await WebAssembly.compileStreaming(new Response(body, { headers: { "Content-Type": "application/wasm" } }));
  } catch (cause) {
    compiled = undefined; // The next call tries again.
    throw loadError(url, cause);
  }
}

/**
 * Returns the running program. Go's WebRTC has one class for all its links, so those on loopback have their own.
 * @param {LoadOptions} options
 */
export async function loadRuntime({ wasm, onProgress }, loopback = false) {
  if (onProgress) watchers.add(onProgress);
  compiled ??= compile(wasm ? platform.locate(wasm) : new URL("../dist/baton.wasm", import.meta.url));
  const module = await compiled.finally(() => onProgress && watchers.delete(onProgress));
  const starting = runtimes.get(loopback) ?? new Runtime().start(module);
  runtimes.set(loopback, starting);
  return starting;
}
