import { join } from "@baton/baton";
import { collectCoins } from "./coins.js"; // step 5
import { draw } from "./draw.js";
import { spawnPlayer } from "./player.js";

const name = `guest${Math.floor(Math.random() * 10000)}`;
const scene = new URL("yard.json", import.meta.url);
const room = await join("ws://127.0.0.1:7400/yard", { name, scene });
const me = spawnPlayer(room);
collectCoins(room); // step 5

/** @type {Record<string, number>} */
const keys = { ArrowLeft: 0, ArrowRight: 0, ArrowUp: 0, ArrowDown: 0 };
onkeydown = ({ key }) => void (keys[key] = 1);
onkeyup = ({ key }) => void (keys[key] = 0);

requestAnimationFrame(function frame() {
  room.update();
  if (room.closed) return;
  room.walk(me, { vel: [5 * (keys.ArrowRight - keys.ArrowLeft), 0, 5 * (keys.ArrowDown - keys.ArrowUp)] });
  draw(room);
  requestAnimationFrame(frame);
});
