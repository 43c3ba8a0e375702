// Drives a peer's car, or walks its character, from the keyboard or a pad.

/** @import {Send} from "./wire.js" */
/** @import {World} from "./world.js" */
import { clamp, heading, wrapAngle } from "./math.js";

/** @typedef {{ahead?: number, left?: number, brake?: number}} Controls what one key or finger asks for */

/** Keys go by their place, so that they lie alike in every layout. @type {Record<string, Controls | undefined>} */
export const KEYS = {
  KeyW: { ahead: 1 }, ArrowUp: { ahead: 1 },
  KeyS: { ahead: -1 }, ArrowDown: { ahead: -1 },
  KeyA: { left: 1 }, ArrowLeft: { left: 1 },
  KeyD: { left: -1 }, ArrowRight: { left: -1 },
  Space: { brake: 1 },
};

/** In m/s. */
const [WALK_SPEED, JUMP_SPEED] = [4, 5];
/** How fast a character turns to face its way, in rad/s for each radian that is left. */
const TURN_RATE = 4;

export class Driver {
  /** The peer that the person drives as, or nothing. */
  peer = "";
  #send;
  /** By key, or part of the pad. @type {Map<string, Controls>} */
  #down = new Map();
  #sent = "";

  /** @param {Send} send */
  constructor(send) {
    this.#send = send;
  }

  /**
   * Takes a peer's wheel, in a free car if it has neither a car nor a character.
   * @type {(input: string, controls: Controls, peer: string, world: World) => void}
   * @throws if every car is taken
   */
  press(input, controls, peer, world) {
    const first = this.#down.size === 0;
    this.#down.set(input, controls);
    if (first && !world.carOf(peer) && !world.walkerOf(peer)) this.changeCar(peer, world);
    this.peer = peer;
  }

  /** Lets go of one input, or of all. @param {string} [input] */
  release(input) {
    if (input) this.#down.delete(input);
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

  /**
   * Gets out, or in the demo hands the car back to its bot.
   * @param {string} peer which may have got in before this page was loaded
   */
  leave(peer = this.peer) {
    if (peer) this.#send({ op: "exit", peer });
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
    const sum = (/** @type {keyof Controls} */ axis) => clamp([...this.#down.values()].reduce((total, held) => total + (held[axis] ?? 0), 0), -1, 1);
    const [ahead, left, brake] = [sum("ahead"), sum("left"), sum("brake")];
    const [speed, way] = [WALK_SPEED * Math.min(Math.hypot(ahead, left), 1), yaw + Math.atan2(left, ahead)];
    const request = walker
      ? {
          op: "walk", peer: this.peer, object: walker.body.name, vel: [speed * Math.sin(way), 0, speed * Math.cos(way)],
          turn: speed && Math.round(TURN_RATE * wrapAngle(way - heading(walker.logic.rot))), jump: brake * JUMP_SPEED,
        }
      : { op: "drive", peer: this.peer, throttle: ahead, steer: left, brake };
    const state = JSON.stringify([car?.body.name, request]);
    if ((car || walker) && state !== this.#sent) this.#send(request);
    this.#sent = state;
  }
}
