/** @import * as Baton from "../types/index.js" */
/** @import { Peer } from "./peer.js" */
import { BatonError } from "./error.js";
import { RoomObject } from "./object.js";
import { pack } from "./payload.js";
import { pending } from "./peer.js";
import { Clock } from "./record.js";
import { Values } from "./values.js";

/**
 * What runs a room in real or in virtual time.
 * @typedef {object} Driver
 * @property {() => void} update The game's own call.
 * @property {() => void} tellAway
 */

/** @param {Baton.Target} target */
function nameOf(target) {
  if (typeof target === "string") return target;
  if (!(target instanceof RoomObject)) throw new BatonError("invalid", `want an object of the room or its name, not ${target}`);
  // Its name may be another's by now.
  if (target.gone) throw new BatonError("unknown", `the object "${target.name}" is no longer in the room`);
  return target.name;
}

/** @param {Baton.Probe} probe */
const probeOf = (probe) => ({ ...probe, ignore: probe.ignore?.map((target) => (target instanceof RoomObject ? target.name : target)) });

/**
 * types/room.d.ts describes each member.
 * @implements {Baton.Room}
 */
export class Room {
  #peer;
  #driver;

  /**
   * @param {Peer} peer
   * @param {Driver} driver
   */
  constructor(peer, driver) {
    this.#peer = peer;
    this.#driver = driver;
    this.name = peer.name;
    this.values = new Values(peer, "");
  }

  get code() { return this.#peer.code; }
  get ready() { return this.#peer.ready && !this.#peer.leaving; }
  get closed() { return this.#peer.closed; }
  get info() { return this.#peer.fact("info"); }
  get peers() { return this.#peer.fact("peers"); }
  get hosts() { return this.#peer.fact("hosts"); }
  get rules() { return this.#peer.fact("rules"); }
  get time() { return this.#peer.clock[Clock.time]; }
  get frameTime() { return this.#peer.clock[Clock.frameTime]; }
  get tickRate() { return this.#peer.clock[Clock.tickRate]; }
  get cellSize() { return this.#peer.clock[Clock.cellSize]; }
  get objects() { return this.#peer.objects.list; }
  get poses() { return this.#peer.objects.poses; }

  update() {
    this.#peer.heeded = true;
    this.#driver.update();
  }

  /** @type {Baton.Room["on"]} */
  on(kind, listener) {
    const peer = this.#peer;
    const watch = () => void (kind === "contact" && !peer.closed && peer.act("contacts", peer.listeners.has(kind)));
    const remove = peer.listeners.add(kind, listener);
    peer.heeded = true;
    watch();
    return () => {
      remove();
      watch();
    };
  }

  async leave() {
    this.#peer.leave();
    await this.#peer.freed.promise;
  }

  /** @param {string} name */
  object(name) {
    const peer = this.#peer;
    // Inside an update, the events that would tell of a spawn have not come yet.
    return peer.inside ? peer.objects.at(peer.read("find", name)) : peer.objects.named(name);
  }

  /** @param {number} id */
  #at(id) {
    return /** @type {RoomObject} */ (this.#peer.objects.at(id));
  }

  /**
   * @param {string} op
   * @param {Baton.Target} target
   * @param {object} [fields]
   */
  #act(op, target, fields) {
    const object = this.#peer.closed ? "" : nameOf(target);
    return this.#peer.act(op, fields ? { ...fields, object } : object);
  }

  /** @type {Baton.Room["spawn"]} */
  spawn(body) { return this.#at(this.#peer.act("spawn", body ?? null)); }

  /** @type {Baton.Room["despawn"]} */
  despawn(target) {
    const object = this.object(nameOf(target));
    this.#act("despawn", target);
    if (object) this.#peer.objects.remove(object);
  }

  /** @type {Baton.Room["set"]} */
  set(object, change) { this.#act("set", object, { ...change, data: change?.data === undefined ? undefined : pack(change.data) }); }
  /** @type {Baton.Room["move"]} */
  move(object, pose) { this.#act("move", object, { ...pose, time: undefined }); } // so that another's `shown` will do
  /** @type {Baton.Room["enter"]} */
  enter(vehicle) { this.#act("enter", vehicle); }
  /** @type {Baton.Room["exit"]} */
  exit(vehicle) { this.#act("exit", vehicle); }
  /** @type {Baton.Room["drive"]} */
  drive(vehicle, controls = {}) { this.#act("drive", vehicle, controls); }
  /** @type {Baton.Room["grab"]} */
  grab(object) { this.#act("grab", object); }
  /** @type {Baton.Room["release"]} */
  release(object) { this.#act("release", object); }
  /** @type {Baton.Room["walk"]} */
  walk(character, gait = {}) { this.#act("walk", character, gait); }
  /** @type {Baton.Room["jump"]} */
  jump(character, speed) { this.#act("jump", character, { speed }); }
  /** @type {Baton.Room["impulse"]} */
  impulse(object, impulse) { this.#act("push", object, { impulse: impulse ?? null }); }
  /** @type {Baton.Room["push"]} */
  push(object, blow = {}) { this.#act("push", object, blow); }
  /** @type {Baton.Room["force"]} */
  force(object, force = {}) { this.#act("force", object, force); }
  /** @type {Baton.Room["blast"]} */
  blast(pos, radius, impulse) { this.#peer.act("blast", { pos, radius, impulse }); }
  /** @type {Baton.Room["attach"]} */
  attach(object, to, at) { this.#act("attach", object, { ...at, to: nameOf(to) }); }
  /** @type {Baton.Room["sit"]} */
  sit(object, vehicle, seat) { this.#act("sit", object, { to: nameOf(vehicle), seat }); }
  /** @type {Baton.Room["detach"]} */
  detach(object) { this.#act("detach", object); }
  /** @type {Baton.Room["joint"]} */
  joint(object, id, joint) { this.#act("joint", object, { id, joint }); }
  /** @type {Baton.Room["wasAt"]} */
  wasAt(object, pos, time, within) { return this.#act("wasAt", object, { pos, time, within }); }
  /** @type {Baton.Room["send"]} */
  send(data, to) {
    // An object's owner may be empty, and a message for it must not go to all.
    if (to === "") throw new BatonError("unknown", "no peer has an empty name: to send to all, give none");
    this.#peer.act("send", { data: pack(data), to });
  }
  /** @type {Baton.Room["focus"]} */
  focus(pos) { this.#peer.act("focus", pos ?? null); }
  /** @type {Baton.Room["remove"]} */
  remove(peer) { this.#peer.act("remove", peer); }
  /** @type {Baton.Room["changeRoom"]} */
  changeRoom(change) { this.#peer.act("changeRoom", change); }
  /** @type {Baton.Room["setLink"]} */
  setLink(link) { this.#peer.act("setLink", link); }
  /** @type {Baton.Room["stats"]} */
  stats() { return this.#peer.read("stats"); }

  /** @type {Baton.Room["cast"]} */
  cast(from, to, probe = {}) {
    const hit = this.#peer.read("cast", { ...probeOf(probe), from, to });
    return hit && { ...hit, object: this.#at(hit.object) };
  }

  /** @type {Baton.Room["overlap"]} */
  overlap(pos, probe = {}) {
    return this.#peer.read("overlap", { ...probeOf(probe), pos }).map((/** @type {number} */ id) => this.#at(id));
  }

  playerValues(peer = this.name) {
    if (peer === "") throw new BatonError("invalid", "a player's values need the peer's name, and this is empty");
    return new Values(this.#peer, peer);
  }

  /** @type {Baton.Room["take"]} */
  async take(target) {
    if (target instanceof RoomObject && target.gone) return false;
    const name = nameOf(target);
    this.#act("take", name);
    const take = this.#peer.takes.get(name) ?? pending();
    this.#peer.takes.set(name, take);
    return take.promise;
  }

  /** @type {Baton.Room["ask"]} */
  async ask(to, data, timeout = 10) {
    const answer = pending();
    this.#peer.questions.set(this.#peer.act("ask", { to, data: pack(data), timeout }), answer);
    return answer.promise;
  }

  /** @type {Baton.Room["save"]} */
  async save() {
    const saved = pending();
    this.#peer.act("save");
    this.#peer.saves.push(saved);
    return saved.promise;
  }

  /** @param {boolean} away */
  setAway(away) {
    this.#peer.away = Boolean(away);
    this.#driver.tellAway();
  }
}
