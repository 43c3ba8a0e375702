// The controls of a recording: pause, speed and the scrub bar.

import { find, setText } from "./dom.js";
import { clamp } from "./math.js";

/** @type {(seconds: number) => string} */
function stamp(seconds) {
  const hundredths = Math.round(seconds * 100);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

export class Playback {
  /** The moment to show, on the room clock. */
  time = 0;
  /** @type {[number, number] | undefined} */
  span;
  #playing = true;
  #scrubbing = false;
  #button = find(document, "#play", HTMLButtonElement);
  #bar = find(document, "#scrub", HTMLInputElement);
  #speed = find(document, "#speed", HTMLSelectElement);
  #clock = find(document, "#clock", HTMLElement);

  constructor() {
    this.#button.onclick = () => this.toggle();
    this.#speed.onchange = () => this.#speed.blur(); // or it would keep the keys
    this.#bar.oninput = () => (this.time = this.#bar.valueAsNumber);
    this.#bar.onpointerdown = () => (this.#scrubbing = true);
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (this.#scrubbing = false));
  }

  /** Where it is and how it plays, to be kept through a reload. */
  get place() {
    return { time: this.time, playing: this.#playing, speed: this.#speed.value };
  }

  set place({ time, playing, speed }) {
    [this.time, this.#playing, this.#speed.value] = [time, playing, speed];
  }

  toggle() {
    this.#playing = !this.#playing;
    if (this.#playing && this.span && this.time >= this.span[1]) this.time = this.span[0];
  }

  /** @param {number} seconds */
  skip(seconds) {
    this.time += seconds;
  }

  /** Pauses, and moves by sixtieths of a second. @param {number} frames */
  step(frames) {
    this.#playing = false;
    this.skip(frames / 60);
  }

  /** @param {number} elapsed seconds */
  advance(elapsed) {
    if (!this.span) return;
    const [first, last] = this.span;
    const running = this.#playing && !this.#scrubbing;
    this.time = clamp(this.time + (running ? elapsed * Number(this.#speed.value) : 0), first, last);
    if (running && this.time === last) this.#playing = false;
    Object.assign(this.#bar, { min: first, max: last, value: this.time });
    setText(this.#button, this.#playing ? "Pause" : "Play");
    setText(this.#clock, `${stamp(this.time)} / ${stamp(last)}`);
  }
}
