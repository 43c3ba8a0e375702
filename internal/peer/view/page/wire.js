// The connection to the peer command, and the pictures that it sends. See picture.go.

/** @import {Vec, Quat} from "./math.js" */

/**
 * @typedef {object} Shape as in a scene file
 * @property {Vec} [box]
 * @property {number} [sphere]
 * @property {{radius: number, length: number}} [capsule]
 * @property {Vec[]} [hull]
 * @property {{vertices: Vec[], triangles: number[][]}} [mesh]
 * @property {{cell: [number, number], heights: number[][]}} [height_field]
 * @property {Vec} [pos]
 * @property {Quat} [rot]
 * @property {boolean} [sensor]
 */
/** @typedef {{type: string, to: string, anchor?: Vec, to_anchor?: Vec}} Joint */
/** @typedef {Shape & {name: string, shapes?: Shape[], point?: boolean, mass?: number, character?: object, joints?: Joint[]}} Body */
/** @typedef {{frontLeft: Vec, radius: number, maxSteer: number}} Wheels */
/** @typedef {{body: Body, wheels?: Wheels, crouchHeight?: number}} Figure */
/** @typedef {{fresh: boolean, added: Figure[], removed: string[], moving: string[]}} CastChange */
/** @typedef {{bandwidth: number, roundTrip: number, buffer: number, error: number, tickTime: number}} Sample */
/** @typedef {{peer: string, path: "none" | "direct" | "turn" | "relay", via: string, roundTrip: number, loss: number}} Link */
/** @typedef {{links: Link[], hubs: string[]}} Network */
/** @typedef {{name: string, delay: number, jitter: number, loss: number, cut: boolean}} Member */
/**
 * @typedef {object} Snapshot the world as one peer has it
 * @property {string} peer
 * @property {number} time
 * @property {number} clock
 * @property {number} tick
 * @property {number} cellSize
 * @property {string[]} [peers]
 * @property {string[]} [hosts]
 * @property {string[]} [owners]
 * @property {CastChange} [cast]
 * @property {Sample} [sample]
 * @property {Network} [network]
 * @property {[string, string][]} [values] labels and their JSON
 * @property {number} moving
 * @property {Float32Array} poses
 */
/**
 * @typedef {object} Picture
 * @property {"peer" | "demo" | "recording"} kind
 * @property {Member[]} [members]
 * @property {Snapshot[]} [screens]
 * @property {[number, number]} [span]
 * @property {string[]} [notices]
 */
/** @typedef {(request: {op: string} & Record<string, unknown>) => void} Send */

/** The numbers in one object's poses. */
export const POSE_SIZE = 16;

const RETRY_MS = 1500;

/** @type {(message: ArrayBuffer) => Picture} */
function decode(message) {
  const textSize = new DataView(message).getUint32(0, true);
  /** @type {Picture} */
  const picture = JSON.parse(new TextDecoder().decode(new Uint8Array(message, 4, textSize)));
  let offset = 4 + textSize;
  for (const screen of picture.screens ?? []) {
    screen.poses = new Float32Array(message, offset, screen.moving * POSE_SIZE);
    offset += screen.poses.byteLength;
  }
  return picture;
}

/** Connection keeps a socket open, with at most one picture on its way. */
export class Connection {
  /** @type {WebSocket | undefined} */
  #socket;
  #waiting = false;

  /**
   * @param {string} token
   * @param {(picture: Picture) => void} onPicture
   * @param {() => void} onLost
   */
  open(token, onPicture, onLost) {
    const socket = new WebSocket(`ws://${location.host}/socket?token=${encodeURIComponent(token)}`);
    socket.binaryType = "arraybuffer";
    socket.onmessage = (event) => {
      this.#waiting = false;
      onPicture(decode(event.data));
    };
    socket.onclose = () => {
      onLost();
      setTimeout(() => this.open(token, onPicture, onLost), RETRY_MS);
    };
    this.#socket = socket;
    this.#waiting = false;
  }

  /** @type {Send} */
  send = (request) => {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(request));
  };

  /** @param {{screens: string[], time: number}} what */
  look(what) {
    if (this.#waiting || this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#waiting = true;
    this.send({ op: "look", ...what });
  }
}
