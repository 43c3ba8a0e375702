import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { load, loadScene } from "@baton/baton";
import { failure } from "./support.js";

/** Writes a scene file that names a model of one triangle, whose corners are in a third file. */
function writeLevel(t) {
  const folder = mkdtempSync(path.join(tmpdir(), "baton-"));
  t.after(() => rmSync(folder, { recursive: true }));
  mkdirSync(path.join(folder, "art"));
  writeFileSync(path.join(folder, "art", "corners #1.bin"), new Float32Array([0, 0, 0, 0, 0, 4, 4, 0, 0]));
  const model = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0, translation: [0, 1, 0] }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3" }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ uri: "corners%20%231.bin", byteLength: 36 }],
  };
  writeFileSync(path.join(folder, "art", "level.gltf"), JSON.stringify(model));
  writeFileSync(path.join(folder, "scene.json"), '{"bodies": [\n// a comment\n{"name": "level", "mass": 0, "model": "art/level.gltf"}]}');
  return folder;
}

test("loading the wasm reports progress, and is tried again after a failure", async () => {
  await assert.rejects(load({ wasm: "missing.wasm" }), failure("load", /missing\.wasm/));
  await assert.rejects(load({ wasm: import.meta.url }), failure("load", /scene\.test\.js/));
  const reports = [];
  await load({ onProgress: (progress) => reports.push(progress) });
  const { stage, bytes, total } = reports.at(-1);
  assert.deepEqual([stage, bytes, total > 1e6], ["wasm", total, true]);
});

test("a scene's models become triangles", async (t) => {
  const folder = writeLevel(t);
  const file = path.join(folder, "scene.json");
  const inline = { bodies: [{ name: "level", mass: 0, model: path.join(folder, "art", "level.gltf") }] };
  for (const scene of [file, pathToFileURL(file), inline]) {
    const stages = new Set();
    const { bodies } = await loadScene(scene, { onProgress: ({ stage }) => stages.add(stage) });
    assert.deepEqual(bodies, [{ name: "level", mass: 0, mesh: { vertices: [[0, 1, 0], [0, 1, 4], [4, 1, 0]], triangles: [[0, 1, 2]] } }]);
    assert.deepEqual([...stages], ["scene"]);
  }
});

test("a scene's faults are named", async (t) => {
  const folder = writeLevel(t);
  const file = path.join(folder, "scene.json");
  rmSync(path.join(folder, "art", "corners #1.bin"));
  await assert.rejects(loadScene(file), failure("load", /scene\.json: line 3.*corners/));
  writeFileSync(file, '{"bodies": [\n{"sphere": -1}]}');
  await assert.rejects(loadScene(file), failure("invalid", /scene\.json: line 2.*sphere/));
  await assert.rejects(loadScene({ bodys: [] }), failure("invalid", /^the scene: unknown field "bodys"/));
});
