// What the keys and the toolbar's buttons do.

/** @import {App} from "./app.js" */
import { notify } from "./dom.js";
import { Driver } from "./driver.js";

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
    leave: { key: "KeyX", run: () => { driver.leave(); camera.overlook(); } },
    left: { key: "Digit1", run: () => app.activate(app.screens[0]) },
    right: { key: "Digit2", run: () => app.activate(app.screens[1]) },
    restack: { key: "KeyR", run: () => send({ op: "restack", peer: app.active.peer }) },
    add: { run: () => send({ op: "add" }) },
  };
}

/** @param {App} app */
function follow(app) {
  const car = app.followable();
  if (!car) throw new Error("This world has no car to follow.");
  app.camera.followed = car.body.name;
}

/** @type {(app: App, code: string) => void} */
function drive(app, code) {
  const starting = app.driver.peer === "";
  app.driver.press(code, app.active.peer, app.active.world);
  app.steer();
  if (starting) follow(app);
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
  for (const button of buttons) button.onclick = () => attempt(commandsOf(app)[button.dataset.command ?? ""].run);

  addEventListener("keydown", (event) => {
    const { code, target } = event;
    const operatesControl = target !== document.body && (code === "Space" || code.startsWith("Arrow"));
    if (event.ctrlKey || event.metaKey || event.altKey || operatesControl) return;
    const driving = !app.replaying && Driver.uses(code);
    const run = driving ? () => drive(app, code) : Object.values(commandsOf(app)).find(({ key }) => key === code)?.run;
    if (!run) return;
    event.preventDefault();
    if (!event.repeat || (app.replaying && code !== "Space" && !code.startsWith("Key"))) attempt(run);
  });
  const release = (/** @type {string | undefined} */ code) => {
    app.driver.release(code);
    app.steer();
  };
  addEventListener("keyup", (event) => release(event.code));
  // A page that loses the focus never hears that its keys went up.
  addEventListener("blur", () => release(undefined));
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
    document.body.classList.toggle("no-cells", app.active.world.cellSize === 0);
  };
}
