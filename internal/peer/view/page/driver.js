// Drives a peer's car from the keyboard.

/** @import {Send} from "./wire.js" */
/** @import {World} from "./world.js" */

/** Keys go by their place, so that they lie alike in every layout. */
const KEYS = {
  ahead: ["KeyW", "ArrowUp"],
  back: ["KeyS", "ArrowDown"],
  left: ["KeyA", "ArrowLeft"],
  right: ["KeyD", "ArrowRight"],
  brake: ["Space"],
};

export class Driver {
  /** The peer that the person drives as, or nothing. */
  peer = "";
  #send;
  /** @type {Set<string>} */
  #down = new Set();
  #sent = "";

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
  }

  /** @param {string} code */
  static uses(code) {
    return Object.values(KEYS).flat().includes(code);
  }

  /**
   * Takes a peer's wheel, in a free car if it has none.
   * @type {(code: string, peer: string, world: World) => void}
   * @throws if every car is taken
   */
  press(code, peer, world) {
    if (!world.carOf(peer) && this.#down.size === 0) this.changeCar(peer, world);
    this.peer = peer;
    this.#down.add(code);
  }

  /** Lets go of one key, or of all. @param {string} [code] */
  release(code) {
    if (code) this.#down.delete(code);
    else this.#down.clear();
  }

  /**
   * Moves to the next free car.
   * @type {(peer: string, world: World) => void}
   * @throws if there is none
   */
  changeCar(peer, world) {
    const [cars, own] = [world.cars(), world.carOf(peer)];
    const after = own ? cars.indexOf(own) + 1 : 0;
    const next = [...cars.slice(after), ...cars.slice(0, after)].find((car) => !car.held);
    if (!next) throw new Error(cars.length ? "No other car is free." : "This world has no car.");
    this.peer = peer;
    this.#send({ op: "enter", peer, object: next.body.name });
  }

  /** Gets out, or in the demo hands the car back to its bot. */
  leave() {
    if (this.peer) this.#send({ op: "exit", peer: this.peer });
    this.forget();
  }

  forget() {
    this.peer = "";
    this.#sent = "";
    this.#down.clear();
  }

  /** Sends the controls if they, or the car, have changed. @param {World} world the peer's */
  steer(world) {
    const car = world.carOf(this.peer);
    const held = (/** @type {string[]} */ codes) => Number(codes.some((code) => this.#down.has(code)));
    const controls = { throttle: held(KEYS.ahead) - held(KEYS.back), steer: held(KEYS.left) - held(KEYS.right), brake: held(KEYS.brake) };
    const state = JSON.stringify([this.peer, car?.body.name, controls]);
    if (car && state !== this.#sent) this.#send({ op: "drive", peer: this.peer, ...controls });
    this.#sent = state;
  }
}
