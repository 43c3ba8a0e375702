// Measures reading 1,000 poses into three.js. Run it with `npm run bench`.
import { getHeapStatistics } from "node:v8";
import { simulate } from "@baton/baton";
import { syncMeshes } from "@baton/baton/three";
import { Group, Object3D } from "three";

const [COUNT, WARM_UP, FRAMES] = [1000, 150, 150];

/** @typedef {{ ms: number, bytes: number }} Sample */

/** @type {(work: () => unknown) => Sample} */
function measure(work) {
  const heap = getHeapStatistics().used_heap_size;
  const start = performance.now();
  work();
  return { ms: performance.now() - start, bytes: getHeapStatistics().used_heap_size - heap };
}

/**
 * The time is that of the quickest tenth of frames, in which the machine did nothing else. The garbage is the median.
 * @param {Sample[]} samples
 */
function summarise(samples) {
  const sorted = (/** @type {keyof Sample} */ key) => samples.slice(WARM_UP).map((sample) => sample[key]).sort((a, b) => a - b);
  return { ms: sorted("ms")[FRAMES / 10], bytes: sorted("bytes")[FRAMES / 2] };
}

for (const moving of [COUNT, COUNT / 10]) {
  const network = await simulate({ link: { delay: 0.02 } });
  const rooms = ["owner", "other"].map((name) => network.join({ name, engine: "none", budget: 20_000 }));
  network.until();
  for (let i = 0; i < COUNT; i++) {
    const speed = i < moving ? 1 : 0;
    rooms[0].spawn({ box: [1, 1, 1], pos: [i % 32, 0, i >> 5], vel: [0, speed, 0], spin: [speed, 2 * speed, 0], policy: "locked" });
  }
  network.until(() => rooms[1].objects.length === COUNT);

  const steps = rooms.flatMap((room) => [
    { name: `${room.name}, working out room.poses`, work: () => room.poses },
    { name: `${room.name}, reading them into three.js`, work: syncMeshes(room, new Group(), { create: () => new Object3D() }).update },
  ]);
  steps.push({ name: "measuring itself", work() {} });
  const samples = steps.map(() => /** @type {Sample[]} */ ([]));
  network.advance((WARM_UP + FRAMES) / 60, () => steps.forEach(({ work }, i) => samples[i].push(measure(work))));
  network.close();

  const results = samples.map(summarise);
  const idle = /** @type {Sample} */ (results.pop());
  console.log(`${moving} of ${COUNT} objects move and spin`);
  results.forEach(({ ms, bytes }, i) => console.log(`  ${steps[i].name}: ${ms.toFixed(2)} ms, ${bytes - idle.bytes} bytes of garbage`));
}
