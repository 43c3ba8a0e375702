// Drives a peer's car, or walks its character, from the keyboard.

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

/** In m/s. */
const [WALK_SPEED, JUMP_SPEED] = [4, 5];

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
   * Takes a peer's wheel, in a free car if it has neither a car nor a character.
   * @type {(code: string, peer: string, world: World) => void}
   * @throws if every car is taken
   */
  press(code, peer, world) {
    if (!world.carOf(peer) && !world.walkerOf(peer) && this.#down.size === 0) this.changeCar(peer, world);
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

  /**
   * Sends the controls if they, or the car, have changed.
   * @param {World} world the peer's
   * @param {number} yaw the camera's, which a character walks away from
   */
  steer(world, yaw) {
    const [car, walker] = [world.carOf(this.peer), world.walkerOf(this.peer)];
    const held = (/** @type {string[]} */ codes) => Number(codes.some((code) => this.#down.has(code)));
    const [ahead, left, brake] = [held(KEYS.ahead) - held(KEYS.back), held(KEYS.left) - held(KEYS.right), held(KEYS.brake)];
    const [speed, heading] = [ahead || left ? WALK_SPEED : 0, yaw + Math.atan2(left, ahead)];
    const request = walker
      ? { op: "walk", peer: this.peer, object: walker.body.name, vel: [speed * Math.sin(heading), 0, speed * Math.cos(heading)], jump: brake * JUMP_SPEED }
      : { op: "drive", peer: this.peer, throttle: ahead, steer: left, brake };
    const state = JSON.stringify([car?.body.name, request]);
    if ((car || walker) && state !== this.#sent) this.#send(request);
    this.#sent = state;
  }
}
