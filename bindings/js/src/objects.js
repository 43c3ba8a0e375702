/** @import { Runtime } from "./runtime.js" */
import { RoomObject } from "./object.js";
import { POSE_SIZE } from "./record.js";

/** A room's objects, by ID and by name, and their poses. */
export class Objects {
  #runtime;
  #handle;
  /** @type {(RoomObject | undefined)[]} */
  #byId = [];
  /** @type {Map<string, RoomObject>} */
  #byName = new Map();
  /** @type {readonly RoomObject[] | undefined} */
  #list;
  #poses = new Float32Array(64 * POSE_SIZE);
  #posesInGo = new Float32Array();
  #interestInGo = new Uint8Array();
  #posesFresh = false;
  #closed = false;

  /**
   * @param {Runtime} runtime
   * @param {number} handle
   */
  constructor(runtime, handle) {
    this.#runtime = runtime;
    this.#handle = handle;
  }

  /**
   * Returns the object that has an ID of Go's, which may be new here. There is none for −1.
   * @param {number} id
   * @returns {RoomObject | undefined}
   */
  at(id) {
    if (id < 0 || this.#byId[id]) return this.#byId[id];
    const object = new RoomObject(this, id);
    this.#byId[id] = object;
    this.#byName.set(object.name, object);
    this.#list = undefined;
    this.touch();
    return object;
  }

  /** @param {string} name */
  named(name) {
    return this.#byName.get(name);
  }

  get list() {
    return (this.#list ??= Object.freeze([...this.#byName.values()]));
  }

  /**
   * Takes an object off the list. Its ID stays taken until Go reports the despawn.
   * @param {RoomObject} object
   */
  remove(object) {
    RoomObject.end(object, true);
    if (this.#byName.get(object.name) === object) this.#byName.delete(object.name);
    this.#list = undefined;
  }

  /**
   * Frees an ID, and returns the object that had it.
   * @param {number} id
   */
  despawned(id) {
    const object = this.#byId[id];
    if (!object) return undefined;
    this.remove(object);
    this.#byId[id] = undefined;
    return object;
  }

  /** Notes that poses may have changed. */
  touch() {
    this.#posesFresh = false;
  }

  /** It is a copy, since a view of Go's memory would be emptied whenever that grows. */
  get poses() {
    if (this.#posesFresh || this.#closed) return this.#poses;
    const length = this.#runtime.exports.readPoses(this.#handle);
    // Go moves the poses and their flags only when it makes them longer, and its growth empties both views.
    if (this.#posesInGo.length !== length) {
      const { buffer } = this.#runtime.exports.mem;
      this.#posesInGo = new Float32Array(buffer, this.#runtime.record[0], length);
      this.#interestInGo = new Uint8Array(buffer, this.#runtime.record[1], length / POSE_SIZE);
    }
    if (this.#poses.length < length) this.#poses = new Float32Array(2 * length);
    if (length > 0) this.#poses.set(this.#posesInGo);
    this.#posesFresh = true;
    return this.#poses;
  }

  /**
   * Says whether an object is in interest, if that came with this frame's poses. It saves a call for each.
   * @param {number} id
   */
  knownInterest(id) {
    return this.#posesFresh && id < this.#interestInGo.length ? this.#interestInGo[id] !== 0 : undefined;
  }

  /** Keeps everything's last values, before Go forgets the room. */
  close() {
    this.#poses = this.poses;
    this.#closed = true;
    for (const object of this.#byId) if (object) RoomObject.end(object, false);
  }

  /**
   * Returns a part of an object, which is valid until the next call on any room.
   * @param {number} id
   * @param {number} part
   */
  numbers(id, part) {
    this.#runtime.exports.readObject(this.#handle, id, part);
    return this.#runtime.record;
  }

  /**
   * The same, for a part that is bytes.
   * @param {number} id
   * @param {number} part
   */
  bytes(id, part) {
    const record = this.numbers(id, part);
    return new Uint8Array(this.#runtime.exports.mem.buffer, record[0], record[1]);
  }

  /**
   * @param {string} name
   * @param {number} id
   */
  call(name, id) {
    return this.#runtime.call(name, this.#handle, id);
  }
}
