// Ties the screens, the camera and the controls to the connection.

/** @import {Picture} from "./wire.js" */
import { Camera } from "./camera.js";
import { shareColours } from "./colours.js";
import { find, notify } from "./dom.js";
import { Driver } from "./driver.js";
import { Playback } from "./playback.js";
import { Screen } from "./screen.js";
import { Connection } from "./wire.js";

export class App {
  connection = new Connection();
  camera = new Camera();
  driver = new Driver(this.connection.send);
  playback = new Playback();
  screens = [0, 1].map(() => new Screen(this.camera, this.connection.send));
  /** The screen that the keys act on. */
  active = this.screens[0];
  switches = { ghosts: true, trails: true, cells: false, links: true, charts: true };
  /** In a recording, the place of the car to follow. */
  watchedCar = 0;

  constructor() {
    for (const screen of this.screens) {
      find(document, "main", HTMLElement).append(screen.element);
      // It captures, so that the screen is chosen before its pad acts.
      screen.element.addEventListener("pointerdown", ({ target }) => {
        if (target instanceof Element && target.closest(".scene, .pad")) this.activate(screen);
      }, { capture: true });
      screen.chooser.onchange = () => {
        const other = this.screens.find(({ wanted }) => wanted === screen.chooser.value);
        if (other) other.wanted = screen.wanted;
        screen.wanted = screen.chooser.value;
        screen.chooser.blur(); // or it would keep the keys
      };
    }
  }

  get replaying() {
    return this.playback.span !== undefined;
  }

  /** @param {Screen} screen */
  activate(screen) {
    if (screen === this.active || screen.element.hidden) return;
    this.driver.leave();
    this.active = screen;
  }

  /** @param {Picture} picture */
  take({ kind, members = [], screens = [], span, notices = [] }) {
    document.body.dataset.kind = kind;
    this.playback.span = span;
    notices.forEach(notify);
    if (screens.length === 0) return;
    shareColours([...members.map(({ name }) => name), ...screens.flatMap(({ peers = [] }) => peers)]);
    this.screens.forEach((screen, i) => {
      screen.element.hidden = i >= screens.length;
      if (!screen.element.hidden) screen.take(screens[i], members);
    });
    if (this.active.element.hidden) this.active = this.screens[0];
    if (this.driver.peer && this.driver.peer !== this.active.peer) {
      if (members.some(({ name }) => name === this.driver.peer)) this.driver.leave();
      else this.driver.forget();
    }
    this.steer();
  }

  steer() {
    if (this.driver.peer) this.driver.steer(this.active.world, this.camera.yaw);
  }

  /** Returns the car or the character that the camera would follow. */
  followable() {
    const { world, peer } = this.active;
    const cars = world.cars();
    const own = this.replaying ? undefined : (world.carOf(peer) ?? world.walkerOf(peer) ?? world.actors.get(this.camera.followed));
    return own ?? cars.at(this.watchedCar % cars.length);
  }

  /** @param {number} elapsed seconds since the last frame */
  frame(elapsed) {
    this.playback.advance(elapsed);
    this.connection.look({ screens: this.screens.map(({ wanted }) => wanted), time: this.playback.time });
    this.camera.frame(this.active.world, elapsed);
    if (this.camera.followed && this.active.world.actors.size > 0) this.camera.followed = this.followable()?.body.name ?? "";
    const you = document.body.dataset.kind === "peer" ? this.active.peer : this.driver.peer;
    for (const screen of this.screens) {
      screen.element.classList.toggle("is-active", screen === this.active);
      if (!screen.element.hidden) screen.draw(this.switches, you, elapsed);
    }
  }
}
