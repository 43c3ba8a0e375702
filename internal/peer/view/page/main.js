// Starts the page.

import { App } from "./app.js";
import { bindCommands } from "./commands.js";
import { find, setText } from "./dom.js";
import { remember } from "./memory.js";

/** The longest step of a frame, in seconds, so that a recording waits for a hidden page. */
const LONGEST_FRAME = 0.5;

const status = find(document, "#status", HTMLElement);
const token = location.hash.slice(1);
const app = new App();
remember(app, token);
const refreshButtons = bindCommands(app);
let [connected, broken, last] = [false, false, performance.now()];

/** @param {string} text */
function setStatus(text) {
  if (!broken) setText(status, text);
}

/** @param {number} now */
function frame(now) {
  app.frame(Math.min(Math.max(now - last, 0) / 1000, LONGEST_FRAME));
  refreshButtons();
  last = now;
  requestAnimationFrame(frame);
}

addEventListener("error", ({ message }) => {
  setStatus(`The view has stopped. ${message}`);
  broken = true;
});
addEventListener("hashchange", () => location.reload());

app.connection.open(
  token,
  (picture) => {
    connected = true;
    setStatus("");
    app.take(picture);
  },
  () => {
    app.driver.forget();
    setStatus(connected ? "The peer has stopped." : "Cannot connect. Open the whole address that peer printed, with the part after #, in at most eight tabs.");
  },
);
requestAnimationFrame(frame);
