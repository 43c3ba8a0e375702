// Shows a room on the stage, from behind one player. It changes nothing in the game.

import { syncMeshes } from "@baton/baton/three";
import { Vector3 } from "three";
import { add, bearing, distance, heading, isPoint, yawOf } from "../game/math.js";
import { muzzleOf } from "../game/player.js";
import { roundOf } from "../game/round.js";
import { WEAPONS, all, avatarOf, kindOf, near, playerOf, statusOf } from "../game/world.js";
import { COLOURS, LOOT_COLOURS, colourOf, dispose, modelOf } from "./models.js";
import * as sound from "./sound.js";

/** @import { RoomObject, Vec3 } from "@baton/baton" */
/** @import { Player } from "../game/player.js" */
/** @import { Controls } from "./controls.js" */
/** @import { Model } from "./models.js" */
/** @import { Stage } from "./stage.js" */

/** How far off the sights an enemy may be and still be aimed at, in radians. A thumb needs more help. */
const AIM_ASSIST = matchMedia("(pointer: coarse)").matches ? 0.16 : 0.05;

export class View {
  /** The avatar that the camera follows: this player's, or another while they are out. @type {RoomObject | undefined} */
  watched;
  #meshes;
  #pivot = new Vector3(0, 25, 0);
  #boom = 12;
  /** Each avatar as it was in the last frame. @type {WeakMap<RoomObject, {data: string, health: number}>} */
  #before = new WeakMap();

  /**
   * @param {Stage} stage
   * @param {Player} player
   * @param {Controls} controls
   */
  constructor(stage, player, controls) {
    const { room } = player;
    this.stage = stage;
    this.player = player;
    this.controls = controls;
    this.#meshes = syncMeshes(room, stage.scene, {
      create: (object) => modelOf(object, room),
      destroy: (model, object) => {
        dispose(model);
        if (!model.visible || document.hidden || kindOf(object) !== "player") return;
        stage.burst(model.position.toArray(), [colourOf(playerOf(object)), "white"], 1.5);
        this.#play("out", model.position.toArray());
      },
    });
    room.on("taken", ({ peer }) => peer === room.name && this.#play("loot"));
  }

  /** @param {number} elapsed seconds since the last frame */
  update(elapsed) {
    const { room, avatar } = this.player;
    this.#meshes.update();
    for (const model of /** @type {Model[]} */ (this.stage.scene.children)) if (model.visible) model.animate?.(room.frameTime);
    for (const other of all(room, "player")) this.#showChanges(other);
    if (avatar && !avatar.parent) this.#meshes.get(avatar)?.rotation.set(0, this.controls.yaw, 0);
    if (avatar?.parent && avatar.seat === 0) this.controls.trail(yawOf(avatar.parent.shown.rot), elapsed);

    const winner = avatarOf(room, roundOf(room)?.winner ?? "");
    if (winner && Math.random() < 8 * elapsed) this.stage.burst(add(winner.shown.pos, [0, 2, 0]), COLOURS, 0.9);
    if (avatar || winner) this.watched = avatar ?? winner;
    else if (!this.watched || this.watched.gone) this.watched = avatarOf(room, room.playerValues().get("out")?.by) ?? all(room, "player")[0];
    this.#moveCamera(elapsed);
  }

  /** Returns the point under the sights, or the enemy who is nearly so. */
  aim() {
    const { room, avatar, ownParts } = this.player;
    const eye = this.stage.camera.position;
    const way = this.stage.camera.getWorldDirection(new Vector3());
    const from = add(eye.toArray(), way.toArray(), this.#boom);
    const range = WEAPONS[avatar ? statusOf(avatar).weapon : 0].range;
    const enemy = near(all(room, "player"), from, range).find((other) =>
      !ownParts.includes(other) && new Vector3(...other.shown.pos).sub(eye).angleTo(way) < AIM_ASSIST &&
      room.cast(from, other.shown.pos, { ignore: ownParts })?.object === other);
    const far = add(from, way.toArray(), range);
    return { enemy, point: enemy?.shown.pos ?? room.cast(from, far, { ignore: ownParts })?.pos ?? far };
  }

  /** @param {number} elapsed */
  #moveCamera(elapsed) {
    const { watched, player, controls: { yaw, pitch }, stage: { camera } } = this;
    if (watched?.inInterest) {
      const shoulder = add(add(watched.shown.pos, [0, 1.5, 0]), heading(yaw - Math.PI / 2), camera.aspect > 1 ? 0.9 : 0.4);
      this.#pivot.lerp(new Vector3(...shoulder), 1 - Math.exp(-20 * elapsed));
    }
    const pivot = this.#pivot.toArray();
    const back = add([0, -Math.sin(pitch), 0], heading(yaw), -Math.cos(pitch));
    const wanted = watched === player.avatar && watched && !watched.parent && !statusOf(watched).parachute ? 6 : 10;
    // The camera comes in at once when the island is in its way, and eases out again.
    const hit = player.room.cast(pivot, add(pivot, back, wanted), { ignore: player.ownParts });
    const clear = hit?.object.static ? hit.share * wanted - 0.5 : Infinity;
    this.#boom = Math.max(0.5, Math.min(clear, this.#boom + (wanted - this.#boom) * Math.min(1, 4 * elapsed)));
    camera.position.fromArray(add(pivot, back, this.#boom));
    camera.lookAt(this.#pivot);
  }

  /** Turns a change in an avatar's data into a shot, and one in its health into a wound. @param {RoomObject} avatar */
  #showChanges(avatar) {
    const before = this.#before.get(avatar);
    if (!avatar.inInterest) return void this.#before.delete(avatar);
    const { health, weapon } = statusOf(avatar);
    this.#before.set(avatar, { data: avatar.data, health });
    if (!before) return;

    if (health < before.health) {
      this.stage.burst(avatar.shown.pos, [colourOf(playerOf(avatar)), "white"], 0.7);
      this.#play(avatar.mine ? "hurt" : "hit", avatar.shown.pos);
    }
    const end = avatar.data !== before.data && avatar.json?.end;
    if (!isPoint(end)) return;
    const { name, splash } = WEAPONS[weapon];
    this.stage.tracer(add(muzzleOf(avatar), heading(bearing(avatar.shown.pos, end) - 0.6), 0.9), end, LOOT_COLOURS[name]);
    this.stage.burst(end, splash ? ["#ff7a2f", "#ffd23f", "#ff4d2e"] : [LOOT_COLOURS[name]], splash || 0.4);
    this.#play(splash ? "boom" : "shot", splash ? end : avatar.shown.pos);
  }

  /** @type {(name: Parameters<typeof sound.play>[0], at?: Vec3) => void} */
  #play(name, at = this.#pivot.toArray()) {
    if (!this.controls.muted) sound.play(name, distance(at, this.#pivot.toArray()));
  }
}
