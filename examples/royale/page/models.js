// What players, cars, crates and loot look like. Each model animates itself from its object.

import * as THREE from "three";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { FULL_HEALTH, WEAPONS, kindOf, nickname, playerOf, statusOf } from "../game/world.js";

/** @import { Room, RoomObject } from "@baton/baton" */
/** @typedef {THREE.Object3D & {animate?: (seconds: number) => void}} Model */
/** @typedef {[shape: THREE.BufferGeometry, colour: THREE.ColorRepresentation, x?: number, y?: number, z?: number]} Part */

const INK = "#23204a";
export const COLOURS = ["#ff5d73", "#ff9a3c", "#ffd23f", "#2fe0c2", "#3fa9ff", "#7d6bff", "#d96bff", "#ff8fcf"];
/** @type {Record<string, string>} */
export const LOOT_COLOURS = { Pistol: "#fff3b0", Rifle: "#3fc8ff", Boomer: "#ff7a2f", medkit: "#5df07a" };
const PAINT = new THREE.MeshLambertMaterial({ vertexColors: true });

/** A player has the same colour on every screen. @type {(peer: string) => string} */
export const colourOf = (peer) => COLOURS[[...peer].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % COLOURS.length];

/** @type {(x: number, y: number, z: number) => THREE.BufferGeometry} */
const box = (x, y, z) => new THREE.BoxGeometry(x, y, z);
/** @type {(x: number, y: number, z: number) => THREE.BufferGeometry} */
const rounded = (x, y, z) => new RoundedBoxGeometry(x, y, z, 1, 0.15);
/** A cylinder along z. @type {(radius: number, length: number) => THREE.BufferGeometry} */
const tube = (radius, length) => new THREE.CylinderGeometry(radius, radius, length, 10).rotateX(Math.PI / 2);

/** Joins coloured shapes into one mesh, which is one draw call. @type {(...parts: Part[]) => THREE.Mesh} */
function solid(...parts) {
  const shapes = parts.map(([shape, colour, x = 0, y = 0, z = 0]) => {
    const plain = (shape.index ? shape.toNonIndexed() : shape).translate(x, y, z);
    const rgb = new THREE.Color(colour).toArray();
    return plain.setAttribute("color", new THREE.Float32BufferAttribute(Array(plain.attributes.position.count).fill(rgb).flat(), 3));
  });
  return Object.assign(new THREE.Mesh(mergeGeometries(shapes), PAINT), { castShadow: true, receiveShadow: true });
}

/** @type {Record<string, () => THREE.Mesh>} */
const ITEMS = {
  Pistol: () => solid([box(0.13, 0.16, 0.5), INK], [box(0.12, 0.26, 0.14), INK, 0, -0.12, -0.16]),
  Rifle: () => solid([box(0.16, 0.22, 0.8), LOOT_COLOURS.Rifle], [tube(0.05, 1.2), INK, 0, 0.03, 0.1], [box(0.1, 0.3, 0.16), INK, 0, -0.2]),
  Boomer: () => solid([tube(0.17, 1.1), LOOT_COLOURS.Boomer], [tube(0.23, 0.2), INK, 0, 0, 0.5], [tube(0.2, 0.1), "white", 0, 0, -0.3]),
  medkit: () => solid([rounded(0.7, 0.55, 0.35), "white"], [box(0.4, 0.12, 0.38), "#20c050"], [box(0.12, 0.4, 0.38), "#20c050"]),
};

/** A name and a health bar, drawn as pixels. @param {string} peer */
function nameTag(peer) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 256, height: 64 });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const map = Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace });
  const sprite = new THREE.Sprite(new THREE.SpriteMaterial({ map, sizeAttenuation: false, fog: false, depthWrite: false }));
  sprite.scale.set(0.22, 0.055, 1);
  sprite.position.y = 1.15;
  Object.assign(pen, { font: '32px "Lilita One"', textAlign: "center", lineWidth: 7, lineJoin: "round", strokeStyle: INK, fillStyle: "white" });
  pen.strokeText(nickname(peer), 128, 32, 240);
  pen.fillText(nickname(peer), 128, 32, 240);
  let drawn = -1;
  /** @param {number} health */
  const show = (health) => {
    if (health === drawn) return;
    drawn = health;
    Object.assign(pen, { fillStyle: INK }).fillRect(68, 44, 120, 18);
    Object.assign(pen, { fillStyle: health > 35 ? "#5df07a" : "#ff4d5e" }).fillRect(72, 48, (112 * health) / FULL_HEALTH, 10);
    map.needsUpdate = true;
  };
  return { sprite, show };
}

/** @type {(avatar: RoomObject, room: Room) => Model} */
function player(avatar, room) {
  const colour = colourOf(playerOf(avatar));
  const body = solid(
    [new THREE.CapsuleGeometry(0.45, 0.65, 4, 12), colour, 0, 0.12],
    [rounded(0.62, 0.36, 0.32), "white", 0, 0.48, 0.3],
    [box(0.08, 0.17, 0.05), INK, 0.13, 0.48, 0.46], [box(0.08, 0.17, 0.05), INK, -0.13, 0.48, 0.46],
    [rounded(0.56, 0.6, 0.34), "#fff3dc", 0, 0.05, -0.46], [box(0.3, 0.2, 0.1), "#8a5a3b", 0, -0.02, -0.62],
    [new THREE.SphereGeometry(0.15, 8, 6), colour, -0.52, 0, 0.15], [new THREE.SphereGeometry(0.15, 8, 6), colour, 0.52, -0.1, 0.05],
  );
  const feet = [0.2, -0.2].map((x) => solid([rounded(0.3, 0.3, 0.45), INK, x, -0.75, 0.05]));
  const guns = WEAPONS.map(({ name }) => ITEMS[name]().translateX(-0.54).translateY(0.18).translateZ(0.35));
  const parachute = solid(...[0, 1, 2, 3, 4, 5, 6, 7].flatMap((i) => /** @type {Part[]} */ ([
    [new THREE.SphereGeometry(2, 1, 3, (i * Math.PI) / 4, Math.PI / 4, 0, 1.2), i % 2 ? colour : "white", 0, 2.2],
    [new THREE.SphereGeometry(2, 1, 3, (i * Math.PI) / 4, Math.PI / 4, 0, 1.2).scale(-1, 1, 1), i % 2 ? "white" : colour, 0, 2.19],
    [box(0.02, 3, 0.02).translate(0, 1.5, 0).rotateZ(0.67).rotateY((i * Math.PI) / 4), "white", 0, 0.57],
  ])));
  const tag = nameTag(playerOf(avatar));
  tag.sprite.visible = playerOf(avatar) !== room.name;

  /** @param {number} seconds */
  const animate = (seconds) => {
    const status = statusOf(avatar);
    const stride = avatar.parent ? 0 : Math.min(1, Math.hypot(...avatar.gait.vel) / 5) * Math.sin(seconds * 15);
    feet.forEach((foot, i) => Object.assign(foot, { visible: !avatar.parent }).rotation.set((i ? 0.6 : -0.6) * stride, 0, 0));
    guns.forEach((gun, i) => (gun.visible = i === status.weapon));
    body.rotation.z = stride * 0.07;
    parachute.visible = status.parachute;
    tag.show(status.health);
    tag.sprite.center.y = -(avatar.seat ?? 0); // Those in a car are stacked.
  };
  return Object.assign(new THREE.Group().add(body.add(...guns), ...feet, parachute, tag.sprite), { animate });
}

/** @type {(object: RoomObject) => Model} */
function car(object) {
  const colour = colourOf(object.name);
  const chassis = solid(
    [rounded(1.9, 0.6, 3.6), colour], [rounded(1.6, 0.4, 1.2), colour, 0, 0.3, 1.1], [box(0.4, 0.02, 1), "white", 0, 0.5, 1.1],
    [box(1.6, 0.1, 2.1), INK, 0, 0.28, -0.5], [box(2.1, 0.25, 0.25), INK, 0, -0.12, 1.85], [box(2.1, 0.08, 0.5), "white", 0, 0.8, -1.85],
    ...[0.6, -0.6].flatMap((x) => /** @type {Part[]} */ ([[tube(0.16, 0.1), "#fff3b0", x, 0.25, 1.76], [box(0.08, 0.6, 0.2), INK, x, 0.5, -1.75]])),
  );
  const wheels = object.wheels.map(({ radius }) => solid([tube(radius, 0.45).rotateY(Math.PI / 2), INK], [box(0.48, 0.4, 0.4), "white"]));
  const animate = () => object.wheels.forEach(({ pos, rot }, i) => {
    wheels[i].position.fromArray(pos);
    wheels[i].quaternion.fromArray(rot);
  });
  return Object.assign(chassis.add(...wheels), { animate });
}

const CRATE = (() => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 128, height: 128 });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(pen, { fillStyle: "#e09a48" }).fillRect(0, 0, 128, 128);
  for (const [strokeStyle, lineWidth, path] of /** @type {const} */ ([
    ["#b9752f", 2, "M0 40h128M0 64h128M0 88h128"], ["#965a28", 22, "M8 8h112v112H8zl112 112"], ["#f7c374", 15, "M9 9h110v110H9zl110 110"],
  ])) Object.assign(pen, { strokeStyle, lineWidth, lineJoin: "round" }).stroke(new Path2D(path));
  return new THREE.MeshLambertMaterial({ map: Object.assign(new THREE.CanvasTexture(canvas), { colorSpace: THREE.SRGBColorSpace }) });
})();

/** @type {(object: RoomObject) => Model} */
function loot({ data }) {
  const kind = Object.hasOwn(ITEMS, data) ? data : "medkit";
  const item = ITEMS[kind]();
  const glow = new THREE.MeshBasicMaterial({ color: LOOT_COLOURS[kind], transparent: true, opacity: 0.4, depthWrite: false });
  item.scale.setScalar(1.4);
  /** @param {number} seconds */
  const animate = (seconds) => {
    item.rotation.y = seconds * 2;
    item.position.y = 0.15 * Math.sin(seconds * 3);
  };
  return Object.assign(new THREE.Group().add(item, new THREE.Mesh(new THREE.ConeGeometry(0.6, 5, 10, 1, true).translate(0, 1.6, 0), glow)), { animate });
}

/** @type {(object: RoomObject, room: Room) => Model | undefined} */
export function modelOf(object, room) {
  switch (kindOf(object)) {
    case "player": return player(object, room);
    case "car": return car(object);
    case "loot": return loot(object);
    case "crate": return Object.assign(new THREE.Mesh(box(...(object.body.box ?? [1, 1, 1])), CRATE), { castShadow: true, receiveShadow: true });
    default: return undefined;
  }
}

/** Frees what a model has on the GPU, apart from what models share. @param {THREE.Object3D} model */
export function dispose(model) {
  model.traverse((part) => {
    if (part instanceof THREE.Mesh) part.geometry.dispose();
    if (part instanceof THREE.Sprite) part.material.map?.dispose();
  });
}
