// What the keys, the buttons and the pads do.

/** @import {App} from "./app.js" */
/** @import {Controls} from "./driver.js" */
import { find, notify } from "./dom.js";
import { KEYS } from "./driver.js";
import { bindPad } from "./pad.js";

/** The longest gap in a double click or tap. */
const DOUBLE_CLICK_MS = 500;

/** @typedef {{key?: string, run: () => void, isOn?: () => boolean}} Command */

/** Returns the commands, by the name that their buttons give. @type {(app: App) => Record<string, Command>} */
function commandsOf(app) {
  const { camera, driver, playback, switches, connection: { send } } = app;
  /** @type {(key: string, name: keyof App["switches"]) => Command} */
  const toggle = (key, name) => ({ key, run: () => (switches[name] = !switches[name]), isOn: () => switches[name] });
  const common = {
    ghosts: toggle("KeyG", "ghosts"),
    trails: toggle("KeyT", "trails"),
    cells: toggle("KeyL", "cells"),
    links: toggle("KeyN", "links"),
    charts: toggle("KeyH", "charts"),
    follow: { key: "KeyF", run: () => (camera.followed ? camera.overlook() : follow(app)), isOn: () => camera.followed !== "" },
  };
  if (app.replaying) {
    return {
      ...common,
      pause: { key: "Space", run: () => playback.toggle() },
      rewind: { key: "ArrowLeft", run: () => playback.skip(-2) },
      skip: { key: "ArrowRight", run: () => playback.skip(2) },
      stepBack: { key: "Comma", run: () => playback.step(-1) },
      step: { key: "Period", run: () => playback.step(1) },
      nextCar: { key: "KeyC", run: () => { app.watchedCar += Number(camera.followed !== ""); follow(app); } },
    };
  }
  return {
    ...common,
    changeCar: { key: "KeyC", run: () => { driver.changeCar(app.active.peer, app.active.world); follow(app); } },
    leave: { key: "KeyX", run: () => { driver.leave(app.active.peer); camera.overlook(); } },
    left: { key: "Digit1", run: () => app.activate(app.screens[0]) },
    right: { key: "Digit2", run: () => app.activate(app.screens[1]) },
    restack: { key: "KeyR", run: () => send({ op: "restack", peer: app.active.peer }) },
    add: { run: () => send({ op: "add" }) },
  };
}

/** @param {App} app */
function follow(app) {
  const car = app.followable();
  if (!car) throw new Error("This world has no car or character to follow.");
  app.camera.followed = car.body.name;
}

/** Holds a key or a part of a pad. With no controls it lets go, and with no input of all. @type {(app: App, input?: string, controls?: Controls) => void} */
function hold(app, input, controls) {
  const starting = app.driver.peer === "";
  if (input && controls) app.driver.press(input, controls, app.active.peer, app.active.world);
  else app.driver.release(input);
  app.steer();
  if (starting && app.driver.peer) follow(app);
}

/**
 * Makes a double click, or a held key, count once on a button that changes the room.
 * The first click may put another peer, or another control, under the pointer.
 */
function ignoreRepeats() {
  const changesRoom = (/** @type {Event} */ { target }) => target instanceof Element && target.closest(".once") !== null;
  addEventListener("click", (event) => {
    if (!changesRoom(event)) return;
    if (event.detail > 1) event.stopPropagation();
    document.body.classList.add("is-settling");
    setTimeout(() => document.body.classList.remove("is-settling"), DOUBLE_CLICK_MS);
  }, { capture: true });
  addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && changesRoom(event)) event.preventDefault();
  });
}

/** Runs a command, and tells the person if it cannot be done. @param {() => void} command */
function attempt(command) {
  try {
    command();
  } catch (error) {
    notify(error instanceof Error ? error.message : String(error));
  }
}

/** Listens to the keys and buttons. It returns a function that brings the buttons up to date. @param {App} app */
export function bindCommands(app) {
  const buttons = [...document.querySelectorAll("button")].filter((button) => button.dataset.command);
  for (const button of buttons) {
    // A second finger makes no click, and one is on the stick.
    button.addEventListener(button.closest(".pad") ? "pointerdown" : "click", () => attempt(commandsOf(app)[button.dataset.command ?? ""].run));
  }
  for (const { element } of app.screens) bindPad(find(element, ".pad", HTMLElement), (input, controls) => attempt(() => hold(app, input, controls)));
  ignoreRepeats();

  addEventListener("keydown", (event) => {
    const { code, target } = event;
    const operatesControl = target !== document.body && (code === "Space" || code.startsWith("Arrow"));
    if (event.ctrlKey || event.metaKey || event.altKey || operatesControl) return;
    const driving = !app.replaying && KEYS[code];
    const run = driving ? () => hold(app, code, driving) : Object.values(commandsOf(app)).find(({ key }) => key === code)?.run;
    if (!run) return;
    event.preventDefault();
    if (!event.repeat || (app.replaying && code !== "Space" && !code.startsWith("Key"))) attempt(run);
  });
  addEventListener("keyup", (event) => hold(app, event.code));
  // A page that loses the focus never hears that its keys went up.
  addEventListener("blur", () => hold(app));
  // Only someone who came to a control by keyboard wants it to keep the keys.
  addEventListener("pointerup", ({ target }) => {
    if (target instanceof HTMLButtonElement || target instanceof HTMLInputElement) target.blur();
  });

  return () => {
    const commands = commandsOf(app);
    for (const button of buttons) {
      const on = commands[button.dataset.command ?? ""]?.isOn?.();
      if (on !== undefined && button.ariaPressed !== String(on)) button.ariaPressed = String(on);
    }
    document.body.classList.toggle("no-charts", !app.switches.charts);
    document.body.classList.toggle("no-links", !app.switches.links);
    document.body.classList.toggle("no-cells", app.active.world.cellSize === 0);
  };
}
