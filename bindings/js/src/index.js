// types/index.d.ts describes each export.
/** @import * as Baton from "../types/index.js" */
import { BatonError } from "./error.js";
import { Network } from "./network.js";
import { Peer } from "./peer.js";
import { platform } from "./platform.js";
import { RealTime } from "./realtime.js";
import { Room } from "./room.js";
import { loadRuntime } from "./runtime.js";
import { readScene } from "./scene.js";

export { BatonError };

/** @type {typeof Baton.join} */
export async function join(url, { wasm, onProgress, signal, scene, loopback, iceServers, ...options } = { name: "" }) {
  url = String(url);
  const onLoopback = platform.choosesAddresses && (loopback ?? /^wss?:\/\/(localhost|127(\.\d+){3}|\[::1\])([:/]|$)/i.test(url));
  const loading = Promise.all([loadRuntime({ wasm, onProgress }, onLoopback), platform.webSocket(), platform.peerConnection(onLoopback)]);
  const [runtime, WebSocket, RTCPeerConnection] = await unlessAborted(loading, signal);
  Object.assign(runtime.scope, { WebSocket, window: { RTCPeerConnection } });
  const file = scene && (await unlessAborted(readScene(runtime, scene, onProgress, signal), signal));

  onProgress?.({ stage: "connect", bytes: 0, total: 0 });
  const network = { url, iceServers: iceServers?.map((server) => ({ ...server, urls: [server.urls].flat() })) };
  const peer = new Peer(runtime, options, (settings, hooks) => runtime.call("join", 0, { ...settings, ...network }, file, hooks));
  peer.onProgress = onProgress;
  const driver = new RealTime(peer);
  try {
    const failure = await unlessAborted(peer.started.promise, signal);
    if (failure) throw failure;
  } catch (error) {
    peer.end();
    throw error;
  }
  driver.tellAway();
  return new Room(peer, driver);
}

/**
 * @template T
 * @param {Promise<T>} promise
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
function unlessAborted(promise, signal) {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

/** @type {typeof Baton.listRooms} */
export async function listRooms(url, { wasm, onProgress, ...options } = {}) {
  const runtime = await loadRuntime({ wasm, onProgress });
  return JSON.parse(String(await runtime.wait("listRooms", 0, { ...options, url: String(url) })));
}

/** @type {typeof Baton.simulate} */
export async function simulate({ wasm, onProgress, ...options } = {}) {
  return new Network(await loadRuntime({ wasm, onProgress }), options);
}

/** @type {typeof Baton.loadScene} */
export async function loadScene(scene, options = {}) {
  return JSON.parse(await readScene(await loadRuntime(options), scene, options.onProgress));
}

/** @type {typeof Baton.load} */
export async function load(options = {}) {
  await loadRuntime(options);
}
