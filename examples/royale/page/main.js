// The menu, and the loop that runs the game once a room is joined.

import { BatonError, join, loadScene } from "@baton/baton";
import { Player } from "../game/player.js";
import { roundOf } from "../game/round.js";
import { ROOM_SIZE, SETTINGS } from "../game/world.js";
import { Controls } from "./controls.js";
import { element } from "./dom.js";
import { Hud } from "./hud.js";
import { Stage } from "./stage.js";
import { View } from "./view.js";

/** @import { JoinOptions, Progress, Room, Scene } from "@baton/baton" */

/** @type {Record<string, string>} */
const REFUSALS = { no_room: "No room has that code.", room_full: "That room is full.", unreachable: "The game cannot be reached." };

const [nickname, code] = ["nickname", "code"].map((id) => /** @type {HTMLInputElement} */ (element(id)));
const stage = new Stage();

/** The player, for the console and for tests. @type {Player | undefined} */
export let player;

/** What is done in each frame. Behind the menu, the camera circles the island. @type {(elapsed: number) => void} */
let frame = (elapsed) => {
  stage.camera.position.setFromCylindricalCoords(62, performance.now() / 25000, 26);
  stage.camera.lookAt(0, 10, 0);
  stage.draw(elapsed);
};

/** @type {(last: number) => void} */
const loop = (last) => void requestAnimationFrame((now) => {
  loop(now);
  frame((now - last) / 1000);
});

/** @type {(text: string, busy: boolean) => void} */
function say(text, busy) {
  element("status").textContent = text;
  element("choices").toggleAttribute("disabled", busy);
}

/** @param {unknown} error */
function explain(error) {
  history.replaceState(null, "", "#");
  say((error instanceof BatonError && REFUSALS[error.code]) || String(error), false);
}

/** @param {Progress} progress */
const onProgress = ({ bytes, total }) => say(`Loading… ${total ? `${Math.round((100 * bytes) / total)}%` : ""}`, true);

/** @type {(room: Room, scene: Scene) => void} */
function play(room, scene) {
  const me = (player = new Player(room, scene));
  me.progress = JSON.parse(sessionStorage[room.code] ?? "{}").progress;
  addEventListener("pagehide", () => (sessionStorage[room.code] = JSON.stringify({ progress: me.progress })));
  const controls = new Controls();
  const view = new View(stage, me, controls);
  const hud = new Hud(me);
  element("menu").hidden = true;
  element("hud").hidden = false;

  let drawnAt = 0;
  frame = (elapsed) => {
    drawnAt = performance.now();
    room.update();
    if (room.closed) return;
    view.update(elapsed);
    const { enemy, point } = view.aim();
    me.update({ ...controls.read(), aim: point });
    if (!me.avatar && view.watched) room.focus(view.watched.pos);
    const round = roundOf(room);
    if (round) hud.update(round, view.watched, controls.yaw, Boolean(enemy));
    stage.draw(elapsed, round);
  };
  // A hidden tab draws no frames. Its room keeps going, and so must the storm.
  const hidden = setInterval(() => {
    if (performance.now() - drawnAt > 1000) me.update({ forward: 0, right: 0, yaw: controls.yaw, aim: [0, 0, 0], jump: Boolean(me.avatar?.parent) });
  }, 250);
  room.on("closed", ({ error }) => {
    clearInterval(hidden);
    element("headline").textContent = "Disconnected";
    element("subline").textContent = `${error?.message ?? ""} Reload to come back.`;
  });
}

/** @type {(url: string, scene: Scene, request: Pick<JoinOptions, "match" | "create" | "code">) => Promise<void>} */
async function enter(url, scene, request) {
  say("Joining…", true);
  // The tab keeps its name and its address keeps the code, so a reload comes back as the same player.
  sessionStorage.tag ??= Math.random().toString(36).slice(2, 6);
  sessionStorage.nickname = nickname.value.replace(/\p{Cc}/gu, "").trim() || "Player";
  const room = await join(url, { ...SETTINGS, ...request, name: `${sessionStorage.nickname}#${sessionStorage.tag}`, scene });
  history.replaceState(null, "", `#${room.code}`);
  play(room, scene);
}

async function start() {
  loop(performance.now());
  nickname.value = sessionStorage.nickname ?? "";
  code.value = location.hash.slice(1);
  const [{ signalPort }, scene] = await Promise.all([
    fetch("/config.json").then((response) => response.json()),
    loadScene("/level/island.json", { onProgress }),
    stage.loadIsland("/level/island.glb"),
    document.fonts.load('1em "Lilita One"'),
  ]);
  const url = `ws://${location.hostname}:${signalPort}/royale`;
  element("form").addEventListener("submit", (event) => {
    event.preventDefault();
    const choice = event.submitter?.id;
    if (choice === "join" && !code.value.trim()) return say("Type the code that a friend sees at the top left.", false);
    const byCode = choice === "join" || (choice === "play" && location.hash);
    enter(url, scene, byCode ? { code: code.value } : choice === "create" ? { create: ROOM_SIZE } : { match: ROOM_SIZE }).catch(explain);
  });
  code.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    element("join").click();
  });
  say(location.hash && `You are invited to room ${code.value}.`, false);
  if (location.hash && sessionStorage.tag) await enter(url, scene, { code: code.value });
}

start().catch(explain);
