// Gives each peer a colour.

/** @import {Vec} from "./math.js" */
import { byAxis } from "./math.js";

/** @typedef {{css: string, linear: Vec}} Colour */

/** @type {(css: string) => Colour} */
const colour = (css) => ({ css, linear: byAxis((i) => (parseInt(css.slice(1 + 2 * i, 3 + 2 * i), 16) / 255) ** 2.2) });

/** A peer that is named after one of these gets it, as the demo's are. */
const PALETTE = new Map(
  Object.entries({
    red: "#f2493f", blue: "#3583f6", green: "#2fbd6b", amber: "#ffb020",
    violet: "#9a66f2", teal: "#19c3cf", pink: "#f76fb8", lime: "#b2d92b",
    orange: "#f9772a", navy: "#4150b5", brown: "#a06a42", plum: "#a8368c",
    sky: "#8fcdfa", olive: "#7d8a2e", mint: "#93e8bf", peach: "#fbb99a",
  }).map(([name, css]) => [name, colour(css)]),
);

const NOBODY = colour("#c2a884");

/** @type {Map<string, Colour>} */
const given = new Map([["", NOBODY]]);

/** Returns the first colour that is free, or once all are taken, the least used. @param {string} peer */
export function colourOf(peer) {
  let chosen = given.get(peer);
  if (!chosen) {
    const uses = (/** @type {Colour} */ candidate) => [...given.values()].filter((used) => used === candidate).length;
    const named = PALETTE.get(peer);
    chosen = [...(named ? [named] : []), ...PALETTE.values()].reduce((best, next) => (uses(next) < uses(best) ? next : best));
    given.set(peer, chosen);
  }
  return chosen;
}

/**
 * Frees the colours of peers that have gone, once they are needed, and lets
 * newcomers that are named after one choose first.
 * @param {string[]} peers
 */
export function keepColoursOf(peers) {
  if (given.size > PALETTE.size) {
    for (const name of given.keys()) if (name && !peers.includes(name)) given.delete(name);
  }
  peers.filter((peer) => PALETTE.has(peer)).forEach(colourOf);
  peers.forEach(colourOf);
}
