/** @import * as Baton from "../types/index.js" */
/** @import { Objects } from "./objects.js" */
import { BatonError } from "./error.js";
import { decode, parse } from "./payload.js";
import { Flags, Motion, Part, POSE_SIZE, poseAt, rotationAt, vectorAt, WHEEL_SIZE } from "./record.js";

/**
 * Adds the defaults that a scene file leaves out.
 * @param {Baton.Body} body
 * @returns {Baton.FullBody}
 */
export function fullBody(body) {
  return { name: "", mass: 1, pos: [0, 0, 0], rot: [0, 0, 0, 1], vel: [0, 0, 0], spin: [0, 0, 0], friction: 0.6, restitution: 0, ...body };
}

/**
 * Each property is read from Go when it is asked for, so a game pays only for what it uses.
 * @implements {Baton.RoomObject}
 */
export class RoomObject {
  #objects;
  /** @type {Baton.FullBody | undefined} */
  #body;
  /** @type {{ numbers: Float64Array[], owner: string, bytes: Uint8Array } | undefined} */
  #last;

  /**
   * @param {Objects} objects
   * @param {number} id
   */
  constructor(objects, id) {
    this.#objects = objects;
    this.id = id;
    this.name = decode(objects.bytes(id, Part.name));
  }

  /**
   * Keeps an object's values, before Go forgets them.
   * @param {RoomObject} object
   * @param {boolean} withBody
   */
  static end(object, withBody) {
    if (object.#last) return;
    if (withBody) object.#body = object.body;
    const numbers = [Part.flags, Part.motion, Part.shown, Part.effort].map((part) => object.#read(part).slice(0, Motion.state + 1));
    object.#last = { numbers, owner: object.owner, bytes: object.bytes };
  }

  /** @param {number} part */
  #read(part) {
    return this.#last?.numbers[part] ?? this.#objects.numbers(this.id, part);
  }

  /** @param {number} flag */
  #is(flag) {
    return this.#read(Part.flags)[flag] !== 0;
  }

  /**
   * @param {number} part
   * @param {number} at
   * @returns {RoomObject | undefined}
   */
  #other(part, at) {
    return this.#last ? undefined : this.#objects.at(this.#read(part)[at]);
  }

  get body() {
    if (this.#last && !this.#body) throw new BatonError("closed", "the room is closed, and this body was never read");
    return (this.#body ??= fullBody(this.#objects.call("body", this.id)));
  }
  get joints() {
    return this.#last ? {} : this.#objects.call("joints", this.id);
  }

  get gone() { return this.#last !== undefined; }
  get static() { return this.#is(Flags.static); }
  get mine() { return this.#is(Flags.mine); }
  get held() { return this.#is(Flags.held); }
  get simulated() { return this.#is(Flags.simulated); }
  get inInterest() { return (this.#last ? undefined : this.#objects.knownInterest(this.id)) ?? this.#is(Flags.inInterest); }
  get grounded() { return this.ground !== undefined; }
  get ground() { return this.#other(Part.ground, 0); }
  get parent() { return this.#other(Part.flags, Flags.parent); }
  get pos() { return vectorAt(this.#read(Part.motion), Motion.pos); }
  get rot() { return rotationAt(this.#read(Part.motion), Motion.rot); }
  get vel() { return vectorAt(this.#read(Part.motion), Motion.vel); }
  get spin() { return vectorAt(this.#read(Part.motion), Motion.spin); }
  get asleep() { return this.#read(Part.motion)[Motion.asleep] !== 0; }
  get state() { return this.#read(Part.motion)[Motion.state]; }
  get owner() { return this.#last?.owner ?? decode(this.#objects.bytes(this.id, Part.owner)); }
  get bytes() { return (this.#last?.bytes ?? this.#objects.bytes(this.id, Part.data)).slice(); }
  get data() { return decode(this.bytes); }
  get json() { return parse(this.data); }

  get seat() {
    const seat = this.#read(Part.flags)[Flags.seat];
    return seat < 0 ? undefined : seat;
  }
  get shown() {
    const record = this.#read(Part.shown);
    return { pos: vectorAt(record, Motion.pos), rot: rotationAt(record, Motion.rot), time: record[POSE_SIZE] };
  }
  get controls() {
    const [throttle, steer, brake] = this.#read(Part.effort);
    return { throttle, steer, brake };
  }
  get gait() {
    const record = this.#read(Part.effort);
    return { vel: vectorAt(record, 3), turn: record[6], crouch: record[7] !== 0 };
  }
  get wheels() {
    if (this.#last) return [];
    const record = this.#read(Part.wheels);
    const wheels = [0, 1, 2, 3].map((wheel) => {
      const at = wheel * WHEEL_SIZE;
      return { ...poseAt(record, at), radius: record[at + 7], grounded: record[at + 8] !== 0, slip: record[at + 9] };
    });
    return wheels[0].radius > 0 ? wheels : [];
  }
}
