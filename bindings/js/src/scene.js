/** @import { LoadOptions, Scene } from "../types/index.js" */
/** @import { Runtime } from "./runtime.js" */
import { download, loadError } from "./download.js";
import { BatonError, messageOf } from "./error.js";
import { platform } from "./platform.js";
import { stringify } from "./runtime.js";

/**
 * Returns the text of a scene's file, checked, and with triangles in place of models.
 * @param {Runtime} runtime
 * @param {Scene | string | URL} scene
 * @param {LoadOptions["onProgress"]} onProgress
 * @param {AbortSignal} [signal]
 */
export async function readScene(runtime, scene, onProgress, signal) {
  let bytes = 0;
  /** @param {URL} url */
  async function fetchBytes(url) {
    try {
      const body = await download(url, (more) => onProgress?.({ stage: "scene", bytes: (bytes += more), total: 0 }), signal);
      return new Uint8Array(await new Response(body).arrayBuffer());
    } catch (cause) {
      throw loadError(url, cause);
    }
  }

  const source = typeof scene === "string" || scene instanceof URL ? platform.locate(scene) : undefined;
  const file = source ? await fetchBytes(source) : new TextEncoder().encode(stringify(scene));
  /** @type {unknown} */
  let failure;
  /** @type {(model: string, buffer?: string) => Promise<Uint8Array | string>} */
  async function fetchModel(model, buffer) {
    try {
      const url = source ? new URL(model, source) : platform.locate(model);
      return await fetchBytes(buffer === undefined ? url : new URL(buffer.split("/").map(encodeURIComponent).join("/"), url));
    } catch (error) {
      failure = error;
      return messageOf(error);
    }
  }

  try {
    return String(await runtime.wait("loadScene", 0, undefined, file, fetchModel));
  } catch (error) {
    const { code, message } = /** @type {BatonError} */ (error);
    // An object has no lines that its author would know.
    const what = source ? `${source.href.slice(0, 200)}: ${message}` : `the scene: ${message.replace(/^line \d+, column \d+: /, "")}`;
    throw new BatonError(failure ? "load" : code, what, { cause: failure });
  }
}
