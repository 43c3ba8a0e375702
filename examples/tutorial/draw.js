/** @import { Room } from "@baton/baton" */
const canvas = document.body.appendChild(document.createElement("canvas"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

// Draws the yard from above, at 25 pixels a metre.
/** @param {Room} room */
export function draw(room) {
  canvas.width = canvas.height = 500;
  for (const object of room.objects) {
    if (object.name === "floor") continue;
    const { sensor, character } = object.body;
    const [x, , z] = object.shown.pos.map((metres) => 250 + 25 * metres);
    const size = character ? 15 : 25;
    pen.fillStyle = sensor ? "gold" : object.mine ? "crimson" : "steelblue";
    pen.fillRect(x - size / 2, z - size / 2, size, size);
    if (character) {
      const score = room.playerValues(object.name).get("score") ?? 0;
      pen.fillText(`${object.name}: ${score}`, x + 10, z);
    }
  }
}
