import assert from "node:assert/strict";
import { test } from "node:test";
import { loadScene, simulate } from "@baton/baton";
import { collectCoins } from "./coins.js";
import { spawnPlayer } from "./player.js";

test("of two who reach a coin at once, one scores", async () => {
  const scene = await loadScene("yard.json");
  const network = await simulate({ link: { delay: 0.08, loss: 0.1 } });
  const rooms = ["ann", "bob"].map((name) => network.join({ name, scene }));
  network.until(); // both are ready

  for (const room of rooms) {
    collectCoins(room);
    room.set(spawnPlayer(room), { pos: room.object("coin1").pos, teleport: true });
  }
  network.advance(3);

  for (const room of rooms) {
    const scores = room.peers.map((peer) => room.playerValues(peer).get("score") ?? 0);
    assert.deepEqual(scores.sort(), [0, 1]);
  }
  network.close();
});
