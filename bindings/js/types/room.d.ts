import type { Events, Values } from "./events.js";
import type { Controls, Data, Gait, Payload, RoomObject, Target } from "./object.js";
import type { Link, RoomInfo, Rules } from "./options.js";
import type { Body, Joint, Scene, Shape, Vec3 } from "./scene.js";

/** A vector that a call takes: three numbers in an array or a typed array, or a three.js `Vector3`. */
export type Vector = ArrayLike<number> | { readonly isVector3: true };
/** A rotation that a call takes: four numbers, or a three.js `Quaternion`. */
export type Rotation = ArrayLike<number> | { readonly isQuaternion: true };

/** A pose, or a part of one. */
export interface Place {
  pos?: Vector;
  rot?: Rotation;
}

/** The parts of an object's state to overwrite. */
export interface Change extends Place {
  vel?: Vector;
  spin?: Vector;
  /** The game's own 16 bits. */
  state?: number;
  /** The game's own 256 bytes. */
  data?: Data;
  /** Shows a change of pose as a jump, not as a quick glide. */
  teleport?: boolean;
}

/** A convex shape to cast or to test, and the objects to pass over. With no shape, a cast is a ray. */
export interface Probe extends Pick<Shape, "box" | "sphere" | "capsule" | "hull"> {
  rot?: Rotation;
  ignore?: Target[];
}

/** Where a cast met what this peer shows. */
export interface Hit {
  object: RoomObject;
  pos: Vec3;
  normal: Vec3;
  /** How much of its way the cast had gone, 0 to 1. */
  share: number;
  /** The moment that the object is shown at, for its owner's `wasAt`. */
  time: number;
}

/** The measurements of the link to one peer. */
export interface LinkStats {
  peer: string;
  path: string;
  /** The peer that relays, if one does. */
  via: string;
  /** There is a link to it. In a large room, most peers are reached through a hub instead. */
  linked: boolean;
  /** It streams at the full rate. */
  near: boolean;
  rtt: number;
  jitter: number;
  loss: number;
  /** Totals on the wire, headers and all. */
  bytesSent: number;
  bytesReceived: number;
  packetsLost: number;
  packetsMissed: number;
  /** The kbit/s that may be sent at present. */
  rate: number;
  /** How far behind the room clock its objects are shown. */
  delay: number;
  latePackets: number;
  /** The share of frames that were shown past its newest snapshot. */
  extrapolated: number;
  /** The mean and the largest revision of a shown path, in metres. */
  correction: number;
  maxCorrection: number;
}

/** A peer's measurements. */
export interface Stats {
  tick: number;
  tickTime: number;
  /** The share of real time that ticks take. */
  load: number;
  /** This peer forwards for others, in a large room. */
  hub: boolean;
  owned: number;
  links: LinkStats[];
}

/**
 * One peer's part in a room. Calls take effect at once and never wait for the network. One that cannot
 * be carried out throws a `BatonError` and changes nothing. Times are seconds.
 */
export interface Room {
  /** This peer's name. */
  readonly name: string;
  /** The code by which friends join a game's room, or else the room's name. */
  readonly code: string;
  /** The room as the signal server last described it. */
  readonly info: RoomInfo;
  /** It takes calls. That is so from when `join` resolves until it starts to leave. */
  readonly ready: boolean;
  readonly closed: boolean;
  /** The names of the peers, this one included, sorted. */
  readonly peers: readonly string[];
  readonly hosts: readonly string[];
  /** The latest tick's time on the room clock, which all peers share. */
  readonly time: number;
  /** The time on the room clock that `poses` and `shown` are for. */
  readonly frameTime: number;
  readonly tickRate: number;
  readonly cellSize: number;
  /** The rules against cheats, which are those of the room's first peer. */
  readonly rules: Required<Rules>;

  /**
   * Reads the network, runs the ticks that are due, sends what has changed and calls the listeners. Call it
   * once a frame. When the game does not, as in a hidden tab, the room does so itself 20 times a second.
   * Once the room is closed it does nothing.
   */
  update(): void;
  /** Adds a listener, and returns a function that removes it. Events wait for the first listener or `update`. */
  on<Kind extends keyof Events>(kind: Kind, listener: (event: Events[Kind]) => void): () => void;
  /** Hands over what this peer owns, says goodbye and frees everything. It takes about a round trip. */
  leave(): Promise<void>;

  object(name: string): RoomObject | undefined;
  /** Every object, static ones too. The array is replaced, never changed, when one comes or goes. */
  readonly objects: readonly RoomObject[];
  /**
   * The poses to draw in this frame. An object's starts at `7 * object.id`: x, y, z, and its rotation's
   * x, y, z, w. Ask for it anew each frame, since a larger array replaces it as the room grows.
   */
  readonly poses: Float32Array;

  /** Adds an object. This peer owns it until it comes to rest, or for good if it is locked or transient. */
  spawn(body: Body): RoomObject;
  /** Removes an object for good. Any peer may, unless it is locked to another. */
  despawn(object: Target): void;
  /** Overwrites parts of the state of an object that this peer owns. `state` and `data` alone do not wake it. */
  set(object: Target, change: Change): void;
  /** Puts an object of this peer's where the game has it. Call it after `update`, in every frame that it moves. */
  move(object: Target, pose: Place): void;

  /** Takes a vehicle's driving seat at once. The loser of a race gets `revoked` about a round trip later. */
  enter(vehicle: Target): void;
  exit(vehicle: Target): void;
  /** Sets the controls, which hold until the next `drive` or `exit`. Missing ones are 0. */
  drive(vehicle: Target, controls: Partial<Controls>): void;
  /** Holds any object. Holding is only ownership: physics goes on. */
  grab(object: Target): void;
  release(object: Target): void;
  /** Steers a character of this peer's until the next `walk`. `jump` is as that method. */
  walk(character: Target, gait: Partial<Omit<Gait, "vel">> & { vel?: Vector; jump?: number }): void;
  /** Sends a character up from its ground, in m/s. In the air it does nothing. */
  jump(character: Target, speed: number): void;

  /** Strikes an object at its centre of mass, in N·s, and takes it as a touch would. */
  impulse(object: Target, impulse: Vector): void;
  /** The same, at a point in the world or with a twist in N·m·s. */
  push(object: Target, blow: { impulse?: Vector; at?: Vector; twist?: Vector }): void;
  /** Sets this peer's steady force, at a point in the object's frame, until the next `force`. All peers' add. */
  force(object: Target, force?: { force?: Vector; at?: Vector; torque?: Vector }): void;
  /** Pushes things away from a point. The impulse is that at the centre, and falls to nothing at the radius. */
  blast(pos: Vector, radius: number, impulse: number): void;

  /** Carries an object of this peer's at a pose in the frame of any other. Each keeps its owner. */
  attach(object: Target, to: Target, at?: Place): void;
  /** Attaches it to one of a vehicle's seats, counted from 0. The loser of a race gets `revoked`. */
  sit(object: Target, vehicle: Target, seat: number): void;
  /** Lets it go, with the speed that it has. */
  detach(object: Target): void;
  /** Makes or replaces the object's joint of this ID. Null removes it. */
  joint(object: Target, id: string, joint: Joint | null): void;

  /** Returns the first solid object on a line, as this peer shows them, or undefined. */
  cast(from: Vector, to: Vector, probe?: Probe): Hit | undefined;
  /** Returns the solid objects that a shape touches, as this peer shows them. */
  overlap(pos: Vector, probe: Probe): RoomObject[];
  /** Checks another peer's hit on an object of this one's: was it within so many metres of a point, at a time in the last 2 s? */
  wasAt(object: Target, pos: Vector, time: number, within: number): boolean;

  /** The room's values. */
  readonly values: Values;
  /** A peer's values, by default this one's. They outlast it by five minutes. */
  playerValues(peer?: string): Values;
  /** Asks to remove an object from the room as this peer's, as for loot. It resolves to true for one asker. */
  take(object: Target): Promise<boolean>;
  /** Sends up to 60 KiB to one peer, or to all the others: once each, in order. */
  send(data: Data, to?: string): void;
  /** Asks a peer, who gets `asked`. It rejects if that peer leaves or the timeout passes: 10 s by default, 60 at most. */
  ask(to: string, data: Data, timeout?: number): Promise<Payload>;
  /** Gathers the room from its owners, as a scene. If some do not answer there is an `error` event too. */
  save(): Promise<Scene>;

  /** Centres this peer's area of interest: the nine cells round a point. Until then, everything is of interest. */
  focus(pos: Vector): void;
  /** Says that this peer is about to be slow, so that it should not host. A hidden tab is away without it. */
  setAway(away: boolean): void;
  /** Votes to put a peer out of the room, which takes most hosts. */
  remove(peer: string): void;
  /** Closes or opens the room, lists it or replaces its properties. A `room` event follows once it is so. */
  changeRoom(change: Partial<Pick<RoomInfo, "closed" | "listed" | "properties">>): void;
  /** Replaces the bad link that was added round this peer. */
  setLink(link: Link): void;
  stats(): Stats;
}
