// Keeps real rooms going when the game does not: while they join or leave, and in a hidden tab.
/** @import { Peer } from "./peer.js" */
/** @import { Driver } from "./room.js" */
import { BatonError } from "./error.js";
import { platform } from "./platform.js";

/** The ms between looks at the rooms, and so between the updates of one that joins or leaves. */
const BEAT = 16;
/** The ms without an update by the game after which the room takes over. A slow frame is shorter. */
const PATIENCE = 200;
/** The least ms between the updates that follow, which with the beat makes about 20 a second. */
const PERIOD = 40;

/** @type {Set<RealTime>} */
const running = new Set();
let stopBeat = () => {};

const hidden = () => globalThis.document?.hidden ?? false;

function beat() {
  // Each has a turn of its own, so that one room's listener that throws holds up no other.
  for (const driver of running) queueMicrotask(() => driver.beat());
}

function onVisibilityChange() {
  for (const driver of running) if (driver.peer.ready) driver.tellAway();
}

// There is no later turn in which to hand over. Closing sends the goodbye at once.
function onPageHide() {
  for (const driver of running) driver.peer.end(new BatonError("closed", "the page was left"));
}

/** @implements {Driver} */
export class RealTime {
  #byGame = -Infinity;
  #byBeat = -Infinity;

  /** @param {Peer} peer */
  constructor(peer) {
    this.peer = peer;
    if (running.size === 0) {
      stopBeat = platform.repeat(beat, BEAT);
      globalThis.document?.addEventListener("visibilitychange", onVisibilityChange);
      globalThis.addEventListener?.("pagehide", onPageHide);
    }
    running.add(this);
    peer.freed.promise.then(() => this.#stop());
  }

  #stop() {
    running.delete(this);
    if (running.size === 0) {
      stopBeat();
      globalThis.document?.removeEventListener("visibilitychange", onVisibilityChange);
      globalThis.removeEventListener?.("pagehide", onPageHide);
    }
    this.peer.update(); // It may have events left.
  }

  update() {
    this.#byGame = performance.now();
    this.peer.update();
  }

  beat() {
    const now = performance.now();
    const { ready, leaving } = this.peer;
    if (ready && !leaving && (now - this.#byGame < PATIENCE || now - this.#byBeat < PERIOD)) return;
    this.#byBeat = now;
    this.peer.update();
  }

  tellAway() {
    this.peer.act("away", this.peer.away || hidden());
  }
}
