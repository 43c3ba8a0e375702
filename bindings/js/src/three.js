// types/three.d.ts describes each export.
/** @import { Material, Object3D } from "three" */
/** @import * as Baton from "../types/index.js" */
/** @import * as Helper from "../types/three.js" */
import { BoxGeometry, BufferGeometry, CapsuleGeometry, Float32BufferAttribute, Group, Mesh, MeshNormalMaterial, SphereGeometry, Vector3 } from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import { POSE_SIZE } from "./record.js";

/** @type {typeof Helper.syncMeshes} */
export function syncMeshes(room, parent, { create, destroy = create ? undefined : disposeGeometry } = {}) {
  /** @type {Map<Baton.RoomObject, Object3D | null | undefined>} */
  const made = new Map();
  /** @type {{ object: Baton.RoomObject, mesh: Object3D, seen: boolean }[]} */
  let moving = [];
  /** @type {readonly Baton.RoomObject[] | undefined} */
  let known;
  let disposed = false;

  /** @param {Baton.RoomObject} object */
  function add(object) {
    made.set(object, undefined); // If create throws, it is not asked again.
    const mesh = create ? create(object) : meshOf(object.body);
    if (!mesh) return;
    made.set(object, mesh);
    parent.add(mesh);
    if (object.static) place(mesh, room.poses, object.id * POSE_SIZE);
    else moving.push({ object, mesh, seen: true });
  }

  /** @param {Baton.RoomObject} object */
  function remove(object) {
    const mesh = made.get(object);
    made.delete(object);
    mesh?.removeFromParent();
    if (mesh) destroy?.(mesh, object);
  }

  function follow() {
    const { objects } = room;
    for (const object of made.keys()) if (object.gone) remove(object);
    moving = moving.filter(({ object }) => !object.gone);
    for (const object of objects) if (!made.has(object)) add(object);
    known = objects;
  }

  function update() {
    if (disposed || room.closed) return;
    if (room.objects !== known) follow();
    const { poses } = room;
    for (let i = 0; i < moving.length; i++) {
      const entry = moving[i];
      // Only a change is written, so that a game may hide a mesh for its own reasons.
      if (entry.seen !== entry.object.inInterest) entry.mesh.visible = entry.seen = !entry.seen;
      if (entry.seen) place(entry.mesh, poses, entry.object.id * POSE_SIZE);
    }
  }

  update();
  return {
    update,
    get(target) {
      const object = typeof target === "string" ? room.object(target) : target;
      if (object && !made.has(object)) update();
      return (object && made.get(object)) ?? undefined;
    },
    dispose() {
      disposed = true;
      for (const object of made.keys()) remove(object);
      moving = [];
    },
  };
}

/**
 * @param {Object3D} mesh
 * @param {Float32Array} poses
 * @param {number} at
 */
function place(mesh, poses, at) {
  mesh.position.fromArray(poses, at);
  mesh.quaternion.fromArray(poses, at + 3);
}

/** @param {Object3D} group */
function disposeGeometry(group) {
  group.traverse((part) => part instanceof Mesh && part.geometry.dispose());
}

/** @type {Material | undefined} */
let defaultMaterial;

/** @type {typeof Helper.meshOf} */
export function meshOf(body, material = (defaultMaterial ??= new MeshNormalMaterial({ flatShading: true }))) {
  const group = new Group();
  group.name = body.name;
  for (const part of /** @type {Baton.Part[]} */ ([{ ...body, pos: undefined, rot: undefined }, ...(body.shapes ?? [])])) {
    const geometry = geometryOf(part);
    if (!geometry) continue;
    const mesh = new Mesh(geometry, material);
    if (part.pos) mesh.position.fromArray(part.pos);
    if (part.rot) mesh.quaternion.fromArray(part.rot).normalize();
    mesh.visible = !(part.sensor || body.sensor);
    group.add(mesh);
  }
  return group;
}

/** @param {Baton.Shape} shape */
function geometryOf({ box, sphere, capsule, hull, mesh, height_field: field }) {
  if (box) return new BoxGeometry(...box);
  if (sphere) return new SphereGeometry(sphere);
  if (capsule) return new CapsuleGeometry(capsule.radius, capsule.length, 8, 16);
  if (hull) return new ConvexGeometry(hull.map((point) => new Vector3(...point)));
  if (mesh) return surfaceOf(mesh.vertices.flat(), mesh.triangles.flat());
  return field && terrainOf(field);
}

/** @param {NonNullable<Baton.Shape["height_field"]>} field */
function terrainOf({ cell, heights }) {
  const [rows, columns] = [heights.length, heights[0].length];
  const corners = heights.flatMap((row, z) => row.flatMap((y, x) => [(x - (columns - 1) / 2) * cell[0], y, (z - (rows - 1) / 2) * cell[1]]));
  const indexes = [];
  for (let z = 0; z < rows - 1; z++) {
    for (let x = 0; x < columns - 1; x++) {
      const at = z * columns + x;
      indexes.push(at, at + columns, at + 1, at + 1, at + columns, at + columns + 1);
    }
  }
  return surfaceOf(corners, indexes);
}

/**
 * @param {number[]} corners
 * @param {number[]} indexes
 */
function surfaceOf(corners, indexes) {
  const geometry = new BufferGeometry().setAttribute("position", new Float32BufferAttribute(corners, 3)).setIndex(indexes);
  geometry.computeVertexNormals();
  return geometry;
}
