/** @import { Room, Vec3 } from "@baton/baton" */

// Picks a place on a circle round the yard.
/** @type {(room: Room) => Vec3} */
export function somewhere(room) {
  const angle = room.time * 1000;
  return [8 * Math.cos(angle), 1, 8 * Math.sin(angle)];
}

/** @param {Room} room */
export function spawnPlayer(room) {
  return room.spawn({
    name: room.name,
    capsule: { radius: 0.3, length: 1.2 },
    character: {},
    mass: 80,
    pos: somewhere(room),
    policy: "locked",
    transient: true,
  });
}
