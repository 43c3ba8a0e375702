/** @import { Room } from "@baton/baton" */
import { somewhere } from "./player.js";

/** @param {Room} room */
export function collectCoins(room) {
  room.on("contact", ({ a, b, sensor, began }) => {
    if (sensor && began && b === room.name && room.object(a)) room.take(a);
  });
  room.on("taken", ({ object, peer }) => {
    if (peer !== room.name) return;
    room.playerValues().add("score", 1);
    room.spawn({ name: object, sphere: 0.4, mass: 0, sensor: true, pos: somewhere(room) });
  });
}
