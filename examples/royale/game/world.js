// What is in a room, and how it is spelt there.
//
//   player/NAME   an avatar. A player is alive for as long as it exists, and it leaves with them.
//                 Its state word is a Status, and its data is its last shot,
//                 so both reach only those who can see it.
//   loot/…        a point whose data is "medkit" or a weapon's name
//   car/…, crate/…
//
// The room's values are "round" and "seconds". A player's are "kills", "wins",
// "played" and "won" (the last round that they dropped into, and won), and
// "out" (who last got them, and when).

import { distance } from "./math.js";

/** @import { Room, RoomObject, Vec3 } from "@baton/baton" */

export const ROOM_SIZE = 100;

/** A player is streamed what is within one or two cells. Thirty ticks a second spare a phone's battery. */
export const SETTINGS = { cellSize: 40, tickRate: 30 };

export const FULL_HEALTH = 100;

/** `reload` is in seconds, `range` and `splash` in metres, and `impulse` in N·s. */
export const WEAPONS = [
  { name: "Pistol", damage: 14, reload: 0.36, range: 40, impulse: 90, splash: 0 },
  { name: "Rifle", damage: 9, reload: 0.12, range: 45, impulse: 60, splash: 0 },
  { name: "Boomer", damage: 40, reload: 1.2, range: 40, impulse: 520, splash: 3.5 },
];

/** @typedef {{health: number, weapon: number, parachute: boolean}} Status */

/** @type {(status: Status) => number} */
export const pack = ({ health, weapon, parachute }) => health | (weapon << 7) | (+parachute << 9);

/** @type {(avatar: RoomObject) => Status} */
export const statusOf = ({ state }) => ({
  health: state & 127,
  weapon: ((state >> 7) & 3) % WEAPONS.length,
  parachute: Boolean(state & 512),
});

/** @type {(object: RoomObject) => string} */
export const kindOf = (object) => object.name.split("/")[0];

/** @type {(room: Room, peer: string) => RoomObject | undefined} */
export const avatarOf = (room, peer) => room.object(`player/${peer}`);

/** @type {(avatar: RoomObject) => string} */
export const playerOf = (avatar) => avatar.name.slice("player/".length);

/** A peer's name is a nickname, "#" and a tag that makes it unique. @type {(peer: string) => string} */
export const nickname = (peer) => peer.replace(/#[^#]*$/, "");

/** @type {WeakMap<readonly RoomObject[], Record<string, RoomObject[]>>} */
const sorted = new WeakMap();

/** @type {(room: Room, kind: "player" | "loot" | "car" | "crate") => RoomObject[]} */
export function all({ objects }, kind) {
  const kinds = sorted.get(objects) ?? {};
  sorted.set(objects, kinds);
  return (kinds[kind] ??= objects.filter((object) => kindOf(object) === kind));
}

/** Returns those that are in sight and within reach, nearest first. @type {(objects: RoomObject[], pos: Vec3, reach: number) => RoomObject[]} */
export const near = (objects, pos, reach) =>
  objects
    .filter((object) => object.inInterest && distance(object.pos, pos) < reach)
    .sort((a, b) => distance(a.pos, pos) - distance(b.pos, pos));

/** @type {(room: Room, id: string, kind: string, pos: Vec3) => void} */
export function dropLoot(room, id, kind, pos) {
  if (!room.object(`loot/${id}`)) room.spawn({ name: `loot/${id}`, point: true, asleep: true, data: kind, pos });
}
