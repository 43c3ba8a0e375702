// Keyboard, mouse and touch.

import { MathUtils } from "three";
import { turn } from "../game/math.js";
import { element } from "./dom.js";

const MOUSE_TURN = 0.0025; // radians a pixel
const THUMB_TURN = 0.006;
const STICK_REACH = 45; // pixels

export class Controls {
  yaw = 0;
  pitch = -0.2;
  muted = false;
  /** Keys and buttons that are down. @type {Set<string>} */
  #down = new Set();
  /** Those pressed since the last read, so that a tap between two frames counts. @type {Set<string>} */
  #pressed = new Set();
  #stick = { x: 0, y: 0 };
  #lookedAt = 0;

  constructor() {
    const stage = element("stage");
    addEventListener("keydown", ({ code, repeat }) => repeat || this.#press(code));
    addEventListener("keyup", ({ code }) => this.#down.delete(code));
    addEventListener("blur", () => this.#down.clear());
    addEventListener("contextmenu", (event) => event.preventDefault());

    addEventListener("pointermove", ({ movementX, movementY }) => {
      if (document.pointerLockElement) this.#look(movementX * MOUSE_TURN, movementY * MOUSE_TURN);
    });
    stage.addEventListener("pointerdown", (event) => {
      if (event.pointerType === "mouse") {
        if (document.pointerLockElement) this.#hold(event, "Fire");
        else stage.requestPointerLock();
      } else if (event.clientX < innerWidth / 2) this.#steer(event);
      else this.#aim(event);
    });
    element("jump").addEventListener("pointerdown", (event) => this.#hold(event, "Space"));
    element("use").addEventListener("pointerdown", (event) => this.#hold(event, "KeyE"));
    element("fire").addEventListener("pointerdown", (event) => {
      this.#hold(event, "Fire");
      this.#aim(event);
    });
  }

  /** Returns what the player wants in this frame, all but the point to aim at. */
  read() {
    /** @param {string[]} codes */
    const held = (...codes) => codes.some((code) => this.#down.has(code) || this.#pressed.has(code));
    const wish = {
      forward: +held("KeyW", "ArrowUp") - +held("KeyS", "ArrowDown") - this.#stick.y,
      right: +held("KeyD", "ArrowRight") - +held("KeyA", "ArrowLeft") + this.#stick.x,
      yaw: this.yaw,
      jump: held("Space"),
      fire: held("Fire"),
      use: this.#pressed.has("KeyE"),
    };
    if (this.#pressed.has("KeyM")) this.muted = !this.muted;
    this.#pressed.clear();
    return wish;
  }

  /** Swings the camera behind a car, unless the player is looking round. @type {(yaw: number, elapsed: number) => void} */
  trail(yaw, elapsed) {
    if (performance.now() - this.#lookedAt > 800) this.yaw += turn(this.yaw, yaw) * Math.min(1, 3 * elapsed);
  }

  /** @param {string} code */
  #press(code) {
    this.#down.add(code);
    this.#pressed.add(code);
  }

  /** @type {(right: number, down: number) => void} */
  #look(right, down) {
    this.#lookedAt = performance.now();
    this.yaw -= right;
    this.pitch = MathUtils.clamp(this.pitch - down, -1.1, 0.6);
  }

  /** @type {(start: PointerEvent, code: string) => void} */
  #hold(start, code) {
    this.#press(code);
    follow(start, () => {}, () => this.#down.delete(code));
  }

  /** @param {PointerEvent} last */
  #aim(last) {
    follow(last, (event) => {
      this.#look((event.clientX - last.clientX) * THUMB_TURN, (event.clientY - last.clientY) * THUMB_TURN);
      last = event;
    });
  }

  /** The stick's middle is wherever the thumb came down. @param {PointerEvent} start */
  #steer(start) {
    /** @type {(x: number, y: number) => void} */
    const tilt = (x, y) => {
      const reach = Math.max(STICK_REACH, Math.hypot(x, y));
      this.#stick = { x: x / reach, y: y / reach };
      element("knob").style.translate = `${this.#stick.x * STICK_REACH}px ${this.#stick.y * STICK_REACH}px`;
    };
    follow(start, (event) => tilt(event.clientX - start.clientX, event.clientY - start.clientY), () => tilt(0, 0));
  }
}

/**
 * Follows one finger, or the mouse, until it lifts.
 * @param {PointerEvent} start
 * @param {(event: PointerEvent) => void} moved
 */
function follow(start, moved, lifted = () => {}) {
  const done = new AbortController();
  done.signal.onabort = lifted;
  for (const type of /** @type {const} */ (["pointermove", "pointerup", "pointercancel"])) {
    addEventListener(type, (event) => {
      if (event.pointerId !== start.pointerId) return;
      if (type === "pointermove") moved(event);
      else done.abort();
    }, { signal: done.signal });
  }
}
