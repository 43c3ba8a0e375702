/** @import * as Baton from "../types/index.js" */
import { BatonError } from "./error.js";
import { stringify } from "./runtime.js";

/**
 * Bytes as they pass in JSON.
 * @typedef {string | { base64: string }} Packed
 */

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** @param {Uint8Array} bytes */
export const decode = (bytes) => decoder.decode(bytes);

/** @param {string} text */
export function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * @param {Baton.Data} data
 * @returns {Packed}
 */
export function pack(data) {
  if (typeof data === "string") return data;
  if (data instanceof ArrayBuffer) return pack(new Uint8Array(data));
  if (ArrayBuffer.isView(data)) {
    let letters = "";
    for (const byte of new Uint8Array(data.buffer, data.byteOffset, data.byteLength)) letters += String.fromCharCode(byte);
    return { base64: btoa(letters) };
  }
  const text = stringify(data);
  if (text === undefined) throw new BatonError("invalid", `data must be text, bytes or what JSON can spell, not ${typeof data}`);
  return text;
}

/**
 * Returns an event with a payload, each form of which is made when it is first read.
 * @template {object} Fields
 * @param {Fields} fields
 * @param {Packed} packed
 * @returns {Fields & Baton.Payload}
 */
export function withPayload(fields, packed = "") {
  /** @type {Uint8Array | undefined} */
  let bytes = typeof packed === "string" ? undefined : Uint8Array.from(atob(packed.base64), (letter) => letter.charCodeAt(0));
  const data = bytes ? decode(bytes) : String(packed);
  /** @type {unknown} */
  let json;
  return {
    ...fields,
    data,
    get bytes() {
      return (bytes ??= encoder.encode(data));
    },
    get json() {
      return (json ??= parse(data));
    },
  };
}
