// A map of how one peer reaches the others.

/** @import {Link, Network} from "./wire.js" */
import { colourOf } from "./colours.js";
import { fitCanvas } from "./dom.js";

/** With more peers than this, their round trips would not fit. */
const MAX_LABELS = 6;
/** A link that loses this share of its packets is drawn as broken. */
const BROKEN_LOSS = 0.5;
const COLOURS = { link: "#96a1b4", broken: "#f2493f", text: "#e9edf4" };

/** @param {Link} link */
function describe({ peer, path, via, roundTrip, loss }) {
  if (path === "none") return `${peer}: out of reach`;
  const way = via ? `through ${via}` : path === "turn" ? "through TURN" : "direct";
  return `${peer}: ${way}, ${Math.round(roundTrip * 1000)} ms, ${Math.round(loss * 100)} % lost`;
}

/**
 * Places the peers round this one, from −1 to 1. Those behind another lie beyond it.
 * @type {(self: string, links: Link[]) => Map<string, [number, number]>}
 */
function layOut(self, links) {
  const direct = new Set(links.filter(({ via }) => !via).map(({ peer }) => peer));
  const branches = links.filter(({ via }) => !direct.has(via)).map(({ peer }) => ({ peer, behind: links.filter(({ via }) => via === peer && direct.has(via)) }));
  const spokes = branches.reduce((sum, { behind }) => sum + Math.max(behind.length, 1), 0);
  /** @type {(spoke: number, radius: number) => [number, number]} */
  const at = (spoke, radius) => [radius * Math.cos((2 * Math.PI * spoke) / spokes), radius * Math.sin((2 * Math.PI * spoke) / spokes)];
  const places = new Map([[self, at(0, 0)]]);
  let first = 0;
  for (const { peer, behind } of branches) {
    const width = Math.max(behind.length, 1);
    places.set(peer, at(first + (width - 1) / 2, branches.length < links.length ? 0.5 : 1));
    behind.forEach((link, i) => places.set(link.peer, at(first + i, 1)));
    first += width;
  }
  return places;
}

/** @type {(canvas: HTMLCanvasElement, self: string, network: Network, hosts: string[]) => void} */
export function drawNetwork(canvas, self, { links, hubs }, hosts) {
  canvas.title = links.map(describe).join("\n");
  const ratio = fitCanvas(canvas);
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  if (!pen || links.length === 0) return;
  pen.reset();
  pen.setTransform(ratio, 0, 0, ratio, canvas.width / 2, canvas.height / 2);
  const labelled = links.length <= MAX_LABELS;
  const reach = [canvas.clientWidth / 2 - (labelled ? 22 : 6), canvas.clientHeight / 2 - (labelled ? 20 : 6)];
  const places = layOut(self, links);
  /** @type {(peer: string) => [number, number]} */
  const placeOf = (peer) => {
    const [x, y] = places.get(peer) ?? [0, 0];
    return [x * reach[0], y * reach[1]];
  };

  Object.assign(pen, { font: "10px system-ui, sans-serif", textAlign: "center", textBaseline: "middle", fillStyle: COLOURS.text });
  for (const { peer, path, via, roundTrip, loss } of links) {
    const [x, y] = placeOf(peer);
    const broken = path === "none" || loss >= BROKEN_LOSS;
    Object.assign(pen, { strokeStyle: broken ? COLOURS.broken : COLOURS.link, lineWidth: via ? 0.6 : 1.5 });
    pen.setLineDash(broken || path === "turn" ? [3, 3] : []);
    pen.beginPath();
    pen.moveTo(...placeOf(via || self));
    pen.lineTo(x, y);
    pen.stroke();
    if (labelled && !broken) pen.fillText(`${Math.round(roundTrip * 1000)} ms`, x, y + (y < -1 ? -14 : 15));
  }

  pen.setLineDash([]);
  Object.assign(pen, { strokeStyle: COLOURS.text, lineWidth: 1.5 });
  for (const peer of places.keys()) {
    const [[x, y], hub] = [placeOf(peer), hubs.includes(peer)];
    const size = labelled || hub || peer === self ? 6 : 3;
    pen.fillStyle = colourOf(peer).css;
    pen.beginPath();
    pen.roundRect(x - size, y - size, 2 * size, 2 * size, hub ? 1 : size);
    pen.fill();
    if (hosts.includes(peer)) pen.stroke();
  }
}
