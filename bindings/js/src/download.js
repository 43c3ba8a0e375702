import { BatonError, messageOf } from "./error.js";
import { platform } from "./platform.js";

/**
 * Fetches a file, and reports the size of each piece as it comes.
 * @param {URL} url
 * @param {(bytes: number) => void} onBytes
 * @param {AbortSignal} [signal]
 * @returns {Promise<ReadableStream<Uint8Array>>}
 */
export async function download(url, onBytes, signal) {
  const response = await platform.fetch(url, signal);
  if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
  return response.body.pipeThrough(
    new TransformStream({
      transform(piece, out) {
        onBytes(piece.length);
        out.enqueue(piece);
      },
    }),
  );
}

/**
 * @param {URL} url
 * @param {unknown} cause
 */
export const loadError = (url, cause) => new BatonError("load", `cannot load ${url.href.slice(0, 200)}: ${messageOf(cause)}`, { cause });
