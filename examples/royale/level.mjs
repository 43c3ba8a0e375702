// Makes the level: island.glb, which is both drawn and collided with, and
// island.json, the scene file that puts crates and cars on it.

import { mkdir, writeFile } from "node:fs/promises";
import { Document, NodeIO } from "@gltf-transform/core";
import * as THREE from "three";

const { seededRandom, smoothstep, lerp } = THREE.MathUtils;
const SHORE = 125; // metres from the middle
const CRATE = 1.2;

/** @type {(least: number, most: number) => number} */
const between = (least, most) => lerp(least, most, seededRandom());
/** @type {<T>(list: T[]) => T} */
const oneOf = (list) => list[Math.floor(between(0, list.length))];
/** @type {(angle: number, distance: number) => [number, number]} */
const polar = (angle, distance) => [Math.sin(angle) * distance, Math.cos(angle) * distance];

/** @type {(x: number, z: number) => number} */
function hills(x, z) {
  const out = Math.hypot(x, z) + 7 * Math.sin(5 * Math.atan2(x, z));
  const rolling = 3 * Math.sin(x / 17) * Math.cos(z / 21) + 1.6 * Math.sin((x + 2 * z) / 23);
  return lerp(5.5 + rolling, -1, smoothstep(out, SHORE - 35, SHORE + 5));
}

/** Each village stands on level ground. */
const villages = [[0, 0], ...[0, 1, 2, 3, 4, 5].map((i) => polar(i * 1.047 + 0.3, i % 2 ? 78 : 56))]
  .map(([x, z]) => ({ x, y: Math.round(hills(x, z)), z }));

/** @type {(x: number, z: number) => number} */
const fromVillage = (x, z) => Math.min(...villages.map((v) => Math.hypot(x - v.x, z - v.z)));

/** @type {(x: number, z: number) => number} */
const height = (x, z) =>
  villages.reduce((y, v) => lerp(v.y, y, smoothstep(Math.hypot(x - v.x, z - v.z), 22, 33)), hills(x, z));

/** Triangles with a colour each. */
class Model {
  /** @type {number[]} */ positions = [];
  /** @type {number[]} */ colours = [];

  /**
   * @param {THREE.BufferGeometry} shape
   * @param {number | ((middle: THREE.Vector3) => number)} paint
   */
  add(shape, paint, x = 0, y = 0, z = 0, turn = 0) {
    const corners = (shape.index ? shape.toNonIndexed() : shape).rotateY(turn).translate(x, y, z).attributes.position;
    for (let i = 0; i < corners.count; i += 3) {
      const face = new THREE.Triangle().setFromAttributeAndIndices(corners, i, i + 1, i + 2);
      const colour = new THREE.Color(typeof paint === "number" ? paint : paint(face.getMidpoint(new THREE.Vector3())));
      colour.multiplyScalar(between(0.93, 1));
      for (const corner of [face.a, face.b, face.c]) {
        this.positions.push(...corner);
        this.colours.push(...colour.toArray());
      }
    }
  }

  toGLB() {
    const gltf = new Document();
    const buffer = gltf.createBuffer();
    /** @param {number[]} list */
    const vectors = (list) => gltf.createAccessor().setType("VEC3").setArray(new Float32Array(list)).setBuffer(buffer);
    const triangles = gltf.createPrimitive()
      .setAttribute("POSITION", vectors(this.positions))
      .setAttribute("COLOR_0", vectors(this.colours));
    const node = gltf.createNode("island").setMesh(gltf.createMesh().addPrimitive(triangles));
    gltf.getRoot().setDefaultScene(gltf.createScene().addChild(node));
    return new NodeIO().writeBinary(gltf);
  }
}

/** @param {Model} model */
function addLand(model) {
  const land = new THREE.PlaneGeometry(290, 290, 52, 52).rotateX(-Math.PI / 2);
  const corners = land.attributes.position;
  for (let i = 0; i < corners.count; i++) corners.setY(i, height(corners.getX(i), corners.getZ(i)));
  model.add(land, ({ x, y, z }) => (y < 1 ? 0xf7e3a1 : fromVillage(x, z) < 11 ? 0xe6c887 : y > 7 ? 0xa5dc58 : 0x7ccb4e));

  for (let i = 0; i < 330; i++) {
    const [x, z] = polar(between(0, 7), SHORE * Math.sqrt(seededRandom()));
    const [y, size] = [height(x, z), between(1.5, 2.5)];
    if (y < 0.3 || fromVillage(x, z) < 23) continue;
    if (i % 4 === 0 || y < 1.5) {
      model.add(new THREE.IcosahedronGeometry(size).scale(1.2, 0.9, 1), 0xaab0c0, x, y + 0.3, z, i);
      continue;
    }
    model.add(new THREE.CylinderGeometry(0.28, 0.42, 4.4, 5, 1, true), 0x8a5a3b, x, y + 1.6, z);
    if (i % 2) {
      model.add(new THREE.IcosahedronGeometry(size * 1.15), oneOf([0x4fb748, 0x4fb748, 0xffb13d, 0xff9ec4]), x, y + 3 + size, z, i);
    } else {
      for (const tier of [0, 1]) model.add(new THREE.ConeGeometry(size - tier * 0.5, 3.6, 6), 0x2a9461, x, y + 4.6 + tier * 1.9, z, i);
    }
  }
}

/** @type {(model: Model, x: number, y: number, z: number, turn: number) => void} */
function addHouse(model, x, y, z, turn) {
  /** @type {(shape: THREE.BufferGeometry, colour: number) => void} */
  const part = (shape, colour) => model.add(shape, colour, x, y, z, turn);
  part(new THREE.BoxGeometry(6, 4, 5).translate(0, 1.6, 0), oneOf([0xfff3dc, 0xffdf8e, 0xcdeaff]));
  part(new THREE.ConeGeometry(5, 2.6, 4).rotateY(Math.PI / 4).scale(1, 1, 0.85).translate(0, 4.9, 0), oneOf([0xf0574a, 0x3f7fe0]));
  part(new THREE.BoxGeometry(1.2, 2.3, 5.1).translate(0, 1.1, 0), 0x8a5a3b);
  for (const side of [-1.9, 1.9]) part(new THREE.BoxGeometry(1, 1, 5.1).translate(side, 2, 0), 0x4a6fa5);
}

/** @type {((x: number, y: number, z: number) => boolean)[]} Which places in a block of 5 × 5 × 3 have a crate. */
const buildings = [
  (x, y, z) => z === 1 && (Math.abs(x - 2) === 2 || y < 4 - (x % 2)), // a battlement
  (x, y, z) => Math.abs(x - 2) + Math.abs(z - 1) < 4 - y && (z === 1 || y < 2) && x % 4 !== 0, // a pyramid
  (x, y, z) => x < 2 && z < 2 && (y < 4 || x === z), // a tower
];

/** @type {(index: number, x: number, y: number, z: number) => object[]} */
function crates(index, x, y, z) {
  const places = Array.from({ length: 75 }, (_, i) => [i % 5, Math.floor(i / 15), Math.floor(i / 5) % 3]);
  return places.filter(([i, j, k]) => buildings[index % 3](i, j, k)).map(([i, j, k]) => ({
    name: `crate/${index}/${i}${j}${k}`, box: [CRATE, CRATE, CRATE], mass: 25, asleep: true,
    pos: [x + (i - 2) * (CRATE + 0.04), y + (j + 0.5) * CRATE, z + (k - 1) * (CRATE + 0.04)],
  }));
}

/** @type {(index: number, x: number, y: number, z: number, turn: number) => object} */
const car = (index, x, y, z, turn) => ({
  name: `car/${index}`, box: [2, 0.6, 3.6], mass: 900, center_of_mass: [0, -0.45, 0],
  pos: [x, y + 1, z], rot: [0, Math.sin(turn / 2), 0, Math.cos(turn / 2)],
  vehicle: {
    track: 2.1, wheelbase: 2.5, wheel_radius: 0.5, travel: 0.45, mount_height: -0.05, spring_rate: 1.9,
    acceleration: 13, braking: 20, coasting: 4, top_speed: 24, grip: 1.6,
    seats: [[0.48, 0.7, 0.1], [-0.48, 0.7, 0.1], [0.48, 0.9, -1.1], [-0.48, 0.9, -1.1]],
  },
});

/**
 * Writes both files.
 * @param {string} folder
 * @param {number} seconds how long the storm takes to close
 */
export async function makeLevel(folder, seconds) {
  seededRandom(7);
  const model = new Model();
  /** @type {object[]} */
  const bodies = [
    { name: "island", model: "island.glb", mass: 0 },
    { name: "sea bed", box: [1600, 2, 1600], mass: 0, pos: [0, -2.05, 0] },
  ];
  addLand(model);
  villages.forEach(({ x, y, z }, index) => {
    /** @type {(angle: number, distance: number) => [number, number, number]} */
    const at = (angle, distance) => [x + Math.sin(index + angle) * distance, y, z + Math.cos(index + angle) * distance];
    for (const angle of [0.9, 2.3, 4.4]) addHouse(model, ...at(angle, 16), index + angle);
    // The ramp points at the building in the middle.
    model.add(new THREE.BoxGeometry(4.5, 2, 8).rotateX(0.24).translate(0, -0.1, 0), 0xff9a3c, ...at(3.35, 13), index + 3.35);
    bodies.push(...crates(index, x, y, z));
    if (index % 2 === 0) bodies.push(...crates(index + 7, ...at(5.5, 13)));
    bodies.push(car(2 * index, ...at(0, 13), index + Math.PI), car(2 * index + 1, ...at(1.6, 11), index + 1.6));
  });
  await mkdir(folder, { recursive: true });
  await writeFile(`${folder}/island.glb`, await model.toGLB());
  await writeFile(`${folder}/island.json`, JSON.stringify({ version: 1, gravity: [0, -15, 0], values: { seconds }, bodies }));
}
