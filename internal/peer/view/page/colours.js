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
    orange: "#f9772a", navy: "#5b6bd8", brown: "#a06a42", plum: "#c247a4",
    sky: "#8fcdfa", olive: "#7d8a2e", mint: "#93e8bf", peach: "#fbb99a",
  }).map(([name, css]) => [name, colour(css)]),
);

const NOBODY = colour("#c2a884");

const COLOURS = [...PALETTE.values()];

/** @type {Map<string, Colour>} */
const given = new Map();

/** Returns the place in the palette that a name prefers, by its FNV-1a hash. @param {string} name */
function placeOf(name) {
  const hash = [...name].reduce((sum, letter) => Math.imul(sum ^ (letter.codePointAt(0) ?? 0), 16777619), 2166136261);
  return (hash >>> 16) % COLOURS.length;
}

/** @param {string} peer */
export function colourOf(peer) {
  return peer ? (given.get(peer) ?? PALETTE.get(peer) ?? COLOURS[placeOf(peer)]) : NOBODY;
}

/**
 * Gives a room's peers different colours while the palette lasts. The outcome
 * depends only on their names, so every page that knows the same peers agrees.
 * @param {string[]} peers
 */
export function shareColours(peers) {
  given.clear();
  const sorted = [...new Set(peers)].sort();
  const free = new Set([...PALETTE].filter(([name]) => !sorted.includes(name)).map(([, unused]) => unused));
  for (const peer of sorted.filter((name) => !PALETTE.has(name))) {
    const first = placeOf(peer);
    const chosen = [...COLOURS.slice(first), ...COLOURS.slice(0, first)].find((candidate) => free.delete(candidate));
    if (chosen) given.set(peer, chosen);
  }
}
