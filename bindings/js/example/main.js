// Each player rolls a ball at a wall of crates. Rapier simulates, and three.js draws.
/** @import { Body } from "@baton/baton" */
import { join } from "@baton/baton";
import { syncMeshes } from "@baton/baton/three";
import { PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { RapierEngine } from "./rapier.js";

/** @type {Body[]} */
const bodies = [{ name: "floor", box: [60, 1, 60], mass: 0, pos: [0, -0.5, 0] }];
for (let i = 0; i < 24; i++) bodies.push({ name: `crate${i}`, box: [1, 1, 1], pos: [1.05 * (i % 6) - 2.6, Math.floor(i / 6) + 0.5, -6] });

const status = /** @type {HTMLElement} */ (document.querySelector("p"));
const room = await join(new URLSearchParams(location.search).get("room") ?? "ws://127.0.0.1:7400/rapier", {
  name: `player-${Math.random().toString(36).slice(2, 6)}`,
  scene: { bodies },
  engine: new RapierEngine(),
  onProgress: ({ stage, bytes, total }) => (status.textContent = total ? `Loading: ${Math.round((100 * bytes) / total)}%` : `${stage}…`),
}).catch((error) => {
  status.textContent = error.message;
  throw error;
});
const ball = room.spawn({ sphere: 0.7, mass: 10, pos: [Math.random() * 8 - 4, 1, 4], angular_damping: 1, policy: "locked", transient: true });

const keys = new Set();
addEventListener("keydown", ({ code }) => keys.add(code));
addEventListener("keyup", ({ code }) => keys.delete(code));
addEventListener("blur", () => keys.clear());
const axis = (/** @type {string} */ plus, /** @type {string} */ minus) => Number(keys.has(plus)) - Number(keys.has(minus));

const world = new Scene();
const meshes = syncMeshes(room, world);
const camera = new PerspectiveCamera(50, 16 / 9);
camera.position.set(0, 9, 15);
camera.lookAt(0, 0, 0);
const renderer = new WebGLRenderer({ canvas: document.querySelector("canvas") ?? undefined, antialias: true });

let pushedAt = room.time;
renderer.setAnimationLoop(() => {
  room.update();
  if (room.closed || ball.gone) return;
  const impulse = 100 * Math.min(room.time - pushedAt, 0.1); // 100 N, whatever the frame rate
  pushedAt = room.time;
  if (keys.size > 0) room.impulse(ball, [impulse * axis("ArrowRight", "ArrowLeft"), 0, impulse * axis("ArrowDown", "ArrowUp")]);
  meshes.update();
  renderer.render(world, camera);
  status.textContent = `Roll with the arrow keys. Here: ${room.peers.join(", ")}`;
});
