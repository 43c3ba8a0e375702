import type { BatonError } from "./index.js";
import type { Data, Motion, Payload } from "./object.js";
import type { RoomInfo } from "./options.js";
import type { Json, Vec3 } from "./scene.js";

/** One snapshot from an object's owner. */
export interface Sighting extends Motion {
  time: number;
}

/** What a peer was seen to do. */
export interface Evidence {
  /** Such as "speed" or "teleport". */
  rule: string;
  measured: number;
  limit: number;
  /** For a rule on motion. */
  from?: Sighting;
  to?: Sighting;
}

/** Two objects begin or cease to touch, or `b` enters or leaves the sensor `a`. */
export interface Contact {
  a: string;
  b: string;
  began: boolean;
  sensor: boolean;
  /** True on one peer only. Act on those to act once in the room. */
  mine: boolean;
  /** These describe a touch as it begins, and are otherwise zero. The normal is from a to b, and the impulse in N·s. */
  pos: Vec3;
  normal: Vec3;
  impulse: number;
}

/** What `room.on` can listen for, and what each listener gets. Peers and objects go by name. */
export interface Events {
  /** The room has the clock and the world. Only a simulated room is seen before this. */
  ready: { name: string; room: string };
  /** The room has closed or opened, or its listing or properties have changed. */
  room: RoomInfo;
  /** A peer is in the room, or is back. Those who were there first are reported too. */
  joined: { peer: string };
  left: { peer: string };
  /** There is a new object. Those that were there at `ready` are not reported, nor one that is gone again already. */
  spawned: { object: string };
  /** An object is gone. Its name may be a new one's by now, whose `spawned` then follows. */
  despawned: { object: string };
  owner: { object: string; owner: string; held: boolean };
  /** This peer lost a race for a seat or a hold, or its request was refused. */
  revoked: { object: string; owner: string; message: string };
  message: { from: string } & Payload;
  /** A peer waits for an answer, which may be given now or in a later frame. */
  asked: { from: string; answer(data: Data): void } & Payload;
  /** A value has changed: a player's, or else the room's. A deleted one is undefined. */
  value: { key: string; value: any; player: string | undefined; peer: string };
  /** A peer has won an object, whose last data this was. Once, on every peer. */
  taken: { object: string; peer: string } & Payload;
  /** This peer's `take` ended without a winner. */
  refused: { object: string; message: string };
  attached: { object: string; parent: string };
  detached: { object: string };
  /** A joint broke, or a peer removed it. */
  joint_removed: { object: string; id: string };
  /** As this peer's engine saw it. Contacts cost nothing unless somebody listens. */
  contact: Contact;
  /** This peer saw another break a rule. Nobody has been punished for it. */
  violation: { peer: string; object: string } & Evidence;
  /** Most hosts saw it too, and the object is taken away. */
  convicted: { peer: string; object: string; voters: string[] } & Evidence;
  /** Most hosts have voted a peer out. If it is this one, `closed` follows. */
  removed: { peer: string; voters: string[] };
  /** A fault that no call could throw. The room goes on. With no listener, it is a warning on the console. */
  error: BatonError;
  /** The last event. There is an error unless the game itself left. */
  closed: { error: BatonError | undefined };
}

/** JSON values by key, the room's or one player's. Any peer may change them, and a change shows here at once. */
export interface Values {
  /** Returns a value, or undefined. It is parsed once for each change, so do not alter it without a `put`. */
  get(key: string): any;
  /** Sets a value. Null or undefined deletes it. Of two peers' at once, the later on the room clock stands. */
  put(key: string, value: Json | object | undefined): void;
  /** Adds to a number, which starts at zero. Every peer's additions count. */
  add(key: string, amount: number): void;
  /** Returns a copy of every value. */
  all(): Record<string, any>;
}
