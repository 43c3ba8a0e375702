import { BatonError } from "./error.js";

/**
 * What a page and Node do differently.
 * @typedef {object} Platform
 * @property {(path: string | URL) => URL} locate Resolves what a game names.
 * @property {(url: URL, signal?: AbortSignal) => Promise<Response>} fetch
 * @property {() => Promise<unknown>} webSocket Gives the class.
 * @property {(loopback: boolean) => Promise<unknown>} peerConnection Gives the class.
 * @property {boolean} choosesAddresses Whether links can be kept on loopback.
 * @property {(callback: () => void, ms: number) => unknown} setTimeout It does not keep a process alive.
 * @property {(callback: () => void, ms: number) => () => void} repeat Returns what stops it. A hidden tab does not slow it.
 */

/**
 * A page's. node.js replaces every part.
 * @type {Platform}
 */
export const platform = {
  locate: (path) => new URL(path, globalThis.document?.baseURI ?? location.href),
  fetch: (url, signal) => fetch(url, { signal }),
  webSocket: async () => WebSocket,
  async peerConnection() {
    if (!globalThis.RTCPeerConnection) {
      throw new BatonError("unsupported", "there is no WebRTC here: it is switched off in the browser, or this is a Worker");
    }
    return RTCPeerConnection;
  },
  choosesAddresses: false,
  setTimeout: (callback, ms) => setTimeout(callback, ms),
  repeat(callback, ms) {
    // A hidden tab's timers run once a second, but a Worker's do not slow. It is
    // made from a blob because the package's own files may be on another origin.
    const source = URL.createObjectURL(new Blob([`setInterval(() => postMessage(0), ${ms})`], { type: "text/javascript" }));
    const worker = new Worker(source);
    worker.onmessage = callback;
    // The page's timer is for a Content-Security-Policy that forbids the Worker.
    const timer = setInterval(callback, ms);
    return () => {
      clearInterval(timer);
      worker.terminate();
      URL.revokeObjectURL(source);
    };
  },
};
