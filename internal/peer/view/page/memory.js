// Keeps the page's choices through a reload.

/** @import {App} from "./app.js" */

/** @param {App} app */
const choicesOf = (app) => ({
  switches: app.switches,
  screens: app.screens.map(({ wanted }) => wanted),
  active: app.screens.indexOf(app.active),
  watchedCar: app.watchedCar,
  camera: app.camera.place,
  playback: app.playback.place,
});

/** @type {(app: App, choices: ReturnType<typeof choicesOf>) => void} */
function restore(app, choices) {
  Object.assign(app.switches, choices.switches);
  app.screens.forEach((screen, i) => (screen.wanted = choices.screens[i]));
  app.active = app.screens[choices.active];
  app.watchedCar = choices.watchedCar;
  app.camera.place = choices.camera;
  app.playback.place = choices.playback;
}

/**
 * Restores what this tab last had, and saves it again when the page goes.
 * @param {App} app
 * @param {string} run tells one run of the command from the next on the same port
 */
export function remember(app, run) {
  try {
    const saved = sessionStorage.getItem(run);
    if (saved) restore(app, JSON.parse(saved));
  } catch {
    return; // The browser denies storage, and the page works without.
  }
  addEventListener("pagehide", () => sessionStorage.setItem(run, JSON.stringify(choicesOf(app))));
}
