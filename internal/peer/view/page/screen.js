// One peer's screen: its picture, with a legend, a map of its links, name tags, link controls and charts.

/** @import {Camera, Lens} from "./camera.js" */
/** @import {Overlays} from "./sketch.js" */
/** @import {Member, Network, Send, Snapshot} from "./wire.js" */
import { Charts } from "./charts.js";
import { colourOf } from "./colours.js";
import { find, fitCanvas, fromTemplate, setChildren, setText } from "./dom.js";
import { LinkPanel } from "./link.js";
import { UP, add } from "./math.js";
import { drawNetwork } from "./network.js";
import { Pointer } from "./pointer.js";
import { Renderer } from "./renderer.js";
import { Sketch } from "./sketch.js";
import { World } from "./world.js";

/** The most peers in the legend. In a larger room, they are those that own most. */
const MAX_LEGEND = 12;

export class Screen {
  element = fromTemplate("screen");
  world = new World();
  /** The peer shown, and the one to ask for. */
  peer = "";
  wanted = "";
  chooser = find(this.element, "select", HTMLSelectElement);
  #canvas = find(this.element, ".scene", HTMLCanvasElement);
  #charts = new Charts(find(this.element, ".charts", HTMLElement));
  /** @type {Renderer | undefined} */
  #renderer;
  /** @type {Network} */
  #network = { links: [], hubs: [] };
  #camera;
  #pointer;
  #link;
  #send;

  /**
   * @param {Camera} camera
   * @param {Send} send
   */
  constructor(camera, send) {
    this.#camera = camera;
    this.#send = send;
    this.#pointer = new Pointer(this.#canvas, this.world, camera);
    this.#link = new LinkPanel(find(this.element, ".link", HTMLElement), send);
    this.#canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    this.#canvas.addEventListener("webglcontextrestored", () => (this.#renderer = undefined));
  }

  /** @type {(snapshot: Snapshot, members: Member[]) => void} */
  take(snapshot, members) {
    const { peer, sample } = snapshot;
    if (peer !== this.peer) this.#charts.clear();
    if (peer !== this.peer || !members.some(({ name }) => name === this.wanted)) this.wanted = peer;
    this.peer = peer;
    this.world.take(snapshot);
    this.#showNetwork(snapshot);
    this.#showLegend(snapshot);
    this.#showValues(snapshot);

    const member = members.find(({ name }) => name === peer);
    if (!member) return;
    const colour = colourOf(peer).css;
    this.element.style.setProperty("--peer", colour);
    this.element.classList.toggle("is-cut", member.cut);
    this.element.classList.toggle("is-empty", this.world.actors.size === 0);
    this.#pointer.onPush = (object, impulse) => this.#send({ op: "push", peer, object, impulse });
    this.#link.show(member);
    if (sample) this.#charts.add(sample, colour);
    setChildren(this.chooser, "choice", members, (option, { name }) => {
      setText(option, name);
      if (option.getAttribute("value") !== name) option.setAttribute("value", name);
    });
    if (this.chooser.value !== this.wanted) this.chooser.value = this.wanted;
    this.chooser.disabled = members.length < 2;
  }

  /** @param {Snapshot} snapshot */
  #showNetwork({ peer, network, hosts = [] }) {
    if (!network) return;
    this.#network = network;
    find(this.element, ".network", HTMLElement).hidden = network.links.length === 0;
    drawNetwork(find(this.element, ".network canvas", HTMLCanvasElement), peer, network, hosts);
  }

  /** @param {Snapshot} snapshot */
  #showLegend({ peers = [], hosts = [] }) {
    const counts = new Map(peers.map((peer) => [peer, 0]));
    for (const { owner } of this.world.moving) counts.set(owner, (counts.get(owner) ?? 0) + 1);
    const rows = [...counts];
    if (rows.length > MAX_LEGEND) rows.sort((a, b) => b[1] - a[1]).splice(MAX_LEGEND);
    setChildren(find(this.element, ".legend ul", HTMLElement), "owner", rows, (row, [owner, count]) => {
      row.style.setProperty("--owner", colourOf(owner).css);
      row.style.setProperty("--share", String(count / Math.max(this.world.moving.length, 1)));
      setText(find(row, ".name", HTMLElement), owner || "nobody");
      const roles = [hosts.includes(owner) && "host", this.#network.hubs.includes(owner) && "hub", owner && !peers.includes(owner) && "gone"];
      setText(find(row, ".role", HTMLElement), roles.filter(Boolean).join(", "));
      setText(find(row, ".count", HTMLElement), String(count));
    });
  }

  /** @param {Snapshot} snapshot */
  #showValues({ values = [] }) {
    find(this.element, ".values", HTMLElement).hidden = values.length === 0;
    setChildren(find(this.element, ".values ul", HTMLElement), "value", values, (row, [label, value]) => {
      setText(find(row, ".name", HTMLElement), label);
      setText(find(row, ".value", HTMLElement), value);
    });
  }

  /** @type {(overlays: Overlays, driver: string, elapsed: number) => void} */
  draw(overlays, driver, elapsed) {
    fitCanvas(this.#canvas);
    const lens = this.#camera.lens(this.world, this.#canvas.width / this.#canvas.height, elapsed);
    this.#pointer.lens = lens;
    const chosen = this.#pointer.chosen();
    const sketch = new Sketch(this.world, overlays, lens.eye, chosen);
    this.#pointer.sketchAim(sketch);
    this.#renderer ??= new Renderer(this.#canvas);
    this.#renderer.draw(sketch, lens);
    this.#canvas.classList.toggle("on-object", chosen !== undefined);
    this.#showTags(lens, driver);
  }

  /** Names whoever holds something above it, and each other player above its first character. @type {(lens: Lens, driver: string) => void} */
  #showTags(lens, driver) {
    const { moving } = this.world;
    const walkers = new Map(moving.filter(({ postures, owner }) => postures && owner).map((actor) => /** @type {const} */ ([actor.owner, actor])).reverse());
    const held = moving.filter((actor) => actor.held);
    for (const { owner } of held) walkers.delete(owner);
    const tags = [...held, ...walkers.values()].flatMap(({ owner, shown, car }) => {
      const at = lens.project(add(shown.pos, UP, car ? car.length * 0.28 : 1));
      return at ? [{ owner, ...at }] : [];
    });
    setChildren(find(this.element, ".tags", HTMLElement), "tag", tags.slice(0, 4 * MAX_LEGEND), (tag, { owner, x, y }) => {
      setText(tag, owner === driver ? `${owner} (you)` : owner);
      tag.style.setProperty("--owner", colourOf(owner).css);
      tag.style.left = `${50 + 50 * x}%`;
      tag.style.top = `${50 - 50 * y}%`;
    });
  }
}
