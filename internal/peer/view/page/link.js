// The sliders and buttons that spoil one peer's link.

/** @import {Member, Send} from "./wire.js" */
import { find, setText } from "./dom.js";

/** @type {{key: "delay" | "jitter" | "loss", factor: number, unit: string}[]} */
const SLIDERS = [
  { key: "delay", factor: 1000, unit: "ms" },
  { key: "jitter", factor: 1000, unit: "ms" },
  { key: "loss", factor: 100, unit: "%" },
];

/** How long a slider that was moved ignores the pictures, which may be older than the move. */
const SETTLE_MS = 400;

export class LinkPanel {
  /** @type {Member | undefined} */
  #member;
  #sliders;
  #cut;
  #movedAt = -Infinity;

  /**
   * @param {HTMLElement} element
   * @param {Send} send
   */
  constructor(element, send) {
    this.#sliders = SLIDERS.map((slider) => {
      const input = find(element, `[name=${slider.key}]`, HTMLInputElement);
      input.oninput = () => {
        if (!this.#member) return;
        this.#member[slider.key] = input.valueAsNumber / slider.factor;
        this.#movedAt = performance.now();
        const { name, delay, jitter, loss } = this.#member;
        send({ op: "link", peer: name, delay, jitter, loss });
      };
      return { ...slider, input, output: find(element, `[name=${slider.key}] + output`, HTMLElement) };
    });
    this.#cut = find(element, ".cut", HTMLButtonElement);
    this.#cut.onclick = () => send({ op: "cut", peer: this.#member?.name, cut: !this.#member?.cut });
    find(element, ".kill", HTMLButtonElement).onclick = () => send({ op: "kill", peer: this.#member?.name });
  }

  /** @param {Member} member */
  show(member) {
    const moving = this.#member?.name === member.name && performance.now() - this.#movedAt < SETTLE_MS;
    this.#member = moving && this.#member ? { ...this.#member, cut: member.cut } : member;
    for (const { key, factor, unit, input, output } of this.#sliders) {
      const value = Math.round(this.#member[key] * factor);
      if (!moving) input.valueAsNumber = value;
      setText(output, `${value} ${unit}`);
    }
    setText(this.#cut, member.cut ? "Reconnect" : "Cut off");
  }
}
