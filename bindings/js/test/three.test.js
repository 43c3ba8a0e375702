import assert from "node:assert/strict";
import { test } from "node:test";
import { meshOf, syncMeshes } from "@baton/baton/three";
import { Group, Object3D, Quaternion, Raycaster, Vector3 } from "three";
import { crate, floor, near, play } from "./support.js";

test("meshes follow their objects from spawn to despawn", async (t) => {
  const [network, a, b] = await play(t);
  const [parent, destroyed] = [new Group(), []];
  const meshes = syncMeshes(b, parent, {
    create: ({ name }) => (name === "other" ? null : new Object3D()),
    destroy: (_, { name }) => destroyed.push(name),
  });
  assert.deepEqual([parent.children.length, meshes.get("other"), meshes.get("floor").position.y], [3, undefined, -0.5]);

  a.enter("car");
  a.drive("car", { throttle: 1, steer: 1 });
  a.despawn("crate");
  a.spawn(crate("new", 30));
  network.advance(1.5, meshes.update);
  const { pos, rot } = b.object("car").shown;
  near([...meshes.get("car").position, ...meshes.get("car").quaternion], [...pos, ...rot], 1e-5);
  near(meshes.get("new").position.toArray(), [30, 0.5, 0], 0.01);
  assert.deepEqual([parent.children.length, destroyed], [3, ["crate"]]);
  meshes.dispose();
  meshes.update();
  assert.deepEqual([parent.children.length, destroyed.length], [0, 4]);
});

test("calls take three.js vectors and typed arrays, and values keep them as they are", async (t) => {
  const [, room] = await play(t, { a: {} });
  room.set("crate", { pos: new Vector3(1, 2, 3), rot: new Quaternion(0, 1, 0, 0), vel: new Float32Array([4, 5, 6]) });
  const { pos, rot, vel } = room.object("crate");
  near([...pos, ...rot, ...vel], [1, 2, 3, 0, 1, 0, 0, 4, 5, 6], 1e-3);
  room.values.put("goal", new Vector3(1, 2, 3));
  assert.deepEqual(room.values.get("goal"), { x: 1, y: 2, z: 3 });
});

test("what is out of interest is hidden", async (t) => {
  const scene = { bodies: [floor, crate("far", 150)] };
  const [network, , b] = await play(t, { a: { scene, cellSize: 16, minHosts: 1, fitness: 1 }, b: { scene, fitness: 0, focus: [0, 0, 0] } });
  const meshes = syncMeshes(b, new Group());
  network.advance(2, meshes.update);
  assert.deepEqual([meshes.get("floor").visible, meshes.get("far").visible], [true, false]);
  b.focus([150, 0, 0]);
  network.advance(2, meshes.update);
  assert.ok(meshes.get("far").visible);
});

test("a body is drawn where it collides", async (t) => {
  const shapes = [
    { box: [1, 2, 3] },
    { sphere: 1 },
    { capsule: { radius: 0.5, length: 2 } },
    { hull: [[-1, 0, -1], [1, 0, -1], [0, 0, 2], [0, 1, 0]] },
    { mesh: { vertices: [[-1, 1, -1], [0, 2, 2], [1, 1, -1]], triangles: [[0, 1, 2]] } },
    { height_field: { cell: [1, 2], heights: [[0, 1, 0], [2, 3, 1], [0, 1, 4], [1, 0, 0]] } },
    { shapes: [{ box: [1, 1, 1], pos: [0, 2, 0], rot: [0.3, 0, 0, 1] }] },
  ];
  for (const shape of shapes) {
    const [, room] = await play(t, { a: { scene: { bodies: [{ ...shape, mass: 0 }] } } });
    const mesh = meshOf(room.objects[0].body);
    mesh.updateMatrixWorld();
    const [drawn] = new Raycaster(new Vector3(0.2, 10, 0.1), new Vector3(0, -1, 0)).intersectObject(mesh);
    near(drawn.point.toArray(), room.cast([0.2, 10, 0.1], [0.2, -10, 0.1]).pos, 0.02);
  }
});
