// Measures reading 1,000 poses into three.js. Run it with `npm run bench`.
import { getHeapStatistics } from "node:v8";
import { simulate } from "@baton/baton";
import { syncMeshes } from "@baton/baton/three";
import { Group, Object3D } from "three";

const [COUNT, FRAMES] = [1000, 600];

/** @param {number[]} samples */
const median = (samples) => samples.sort((a, b) => a - b)[samples.length >> 1];

/** @param {() => void} read */
function measure(read) {
  const heap = getHeapStatistics().used_heap_size;
  const start = performance.now();
  read();
  return { ms: performance.now() - start, bytes: getHeapStatistics().used_heap_size - heap };
}

const network = await simulate({ link: { delay: 0.02 } });
const owner = network.join({ name: "owner", engine: "none", budget: 20_000 });
const other = network.join({ name: "other", engine: "none" });
network.until();
for (let i = 0; i < COUNT; i++) owner.spawn({ box: [1, 1, 1], pos: [i % 32, 0, i >> 5], vel: [0, 1, 0], spin: [1, 2, 0], policy: "locked" });
network.until(() => other.objects.length === COUNT);

const readers = [owner, other].map((room) => ({ room, meshes: syncMeshes(room, new Group(), { create: () => new Object3D() }) }));
/** @type {Record<string, () => void>} */
const reads = { nothing() {} };
for (const { room, meshes } of readers) reads[`${room.name}: poses and meshes`] = meshes.update;
/** @type {Record<string, { ms: number, bytes: number }[]>} */
const samples = {};
network.advance(FRAMES / 60, () => {
  for (const [name, read] of Object.entries(reads)) (samples[name] ??= []).push(measure(read));
});

// The first half warms up, and "nothing" is what measuring itself takes.
const results = Object.entries(samples).map(([name, all]) => {
  const warm = all.slice(FRAMES / 2);
  return { name, ms: median(warm.map(({ ms }) => ms)), bytes: median(warm.map(({ bytes }) => bytes)) };
});
for (const { name, ms, bytes } of results.slice(1)) console.log(`${name}: ${ms.toFixed(2)} ms, ${bytes - results[0].bytes} bytes of garbage`);
network.close();
