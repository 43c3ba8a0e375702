// A stick and buttons over a picture, for a touch screen.

/** @import {Controls} from "./driver.js" */
import { find } from "./dom.js";
import { clamp } from "./math.js";

/** The stick moves in this many steps each way, so that a resting thumb sends nothing. */
const STEPS = 4;

/**
 * Listens to a pad.
 * @param {HTMLElement} pad
 * @param {(input: string, controls?: Controls) => void} hold is called with no controls when a finger lifts
 */
export function bindPad(pad, hold) {
  /** @type {(name: string, read: (element: HTMLElement, event: PointerEvent) => Controls) => void} */
  const bind = (name, read) => {
    const element = find(pad, `.${name}`, HTMLElement);
    element.onpointerdown = (event) => {
      element.setPointerCapture(event.pointerId);
      hold(name, read(element, event));
    };
    element.onpointermove = (event) => {
      if (element.hasPointerCapture(event.pointerId)) hold(name, read(element, event));
    };
    element.addEventListener("lostpointercapture", () => {
      element.removeAttribute("style");
      hold(name);
    });
  };
  bind("brake", () => ({ brake: 1 }));
  bind("stick", (stick, { clientX, clientY }) => {
    const { left, top, width } = stick.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top].map((offset) => Math.round(STEPS * clamp((3 * offset) / width - 1.5, -1, 1)) / STEPS);
    stick.style.setProperty("--x", String(x));
    stick.style.setProperty("--y", String(y));
    return { ahead: -y, left: -x };
  });
  pad.oncontextmenu = (event) => event.preventDefault();
}
