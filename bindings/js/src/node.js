// The entry point in Node.
/** @import { Platform } from "./platform.js" */
import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { BatonError } from "./error.js";
import { platform } from "./platform.js";

export * from "./index.js";

/** @type {Platform} */
const node = {
  // A scheme has two letters or more, unlike a Windows drive.
  locate: (path) => (typeof path === "string" && !/^[a-z][a-z\d+.-]+:/i.test(path) ? pathToFileURL(path) : new URL(path)),
  fetch: async (url, signal) => (url.protocol === "file:" ? new Response(await readFile(url, { signal })) : fetch(url, { signal })),
  async webSocket() {
    const { WebSocket } = await import("ws");
    return class extends WebSocket {
      /** @param {ConstructorParameters<typeof WebSocket>} args */
      constructor(...args) {
        super(...args);
        // An error with no listener would end the process. The close event follows it.
        this.on("error", () => {});
      }
    };
  },
  async peerConnection(loopback) {
    const { RTCPeerConnection } = await import("node-datachannel/polyfill").catch((cause) => {
      throw new BatonError("unsupported", "Node has no WebRTC of its own: npm install node-datachannel", { cause });
    });
    return class extends RTCPeerConnection {
      /** @param {RTCConfiguration} config */
      constructor(config) {
        super({ ...config, ...(loopback && { bindAddress: "127.0.0.1" }) });
      }

      /**
       * A channel is closed only by its connection. If both close it at once, node-datachannel
       * can miss the end of it, and then keeps the process alive for ever.
       * @param {Parameters<InstanceType<typeof RTCPeerConnection>["createDataChannel"]>} args
       */
      createDataChannel(...args) {
        return Object.assign(super.createDataChannel(...args), { close() {} });
      }
    };
  },
  choosesAddresses: true,
  setTimeout: (callback, ms) => setTimeout(callback, ms).unref(),
  repeat(callback, ms) {
    const timer = setInterval(callback, ms);
    return () => clearInterval(timer);
  },
};

Object.assign(platform, node);
