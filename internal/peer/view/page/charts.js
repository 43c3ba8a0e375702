// One peer's live charts.

/** @import {Sample} from "./wire.js" */
import { find, fitCanvas, setChildren, setText } from "./dom.js";

/**
 * Each scales a sample to its unit, and its axis never ends below `least`.
 * @type {{key: keyof Sample, title: string, unit: string, factor: number, least: number, meaning: string}[]}
 */
const CHARTS = [
  { key: "bandwidth", title: "Bandwidth", unit: "kbit/s", factor: 1e-3, least: 50, meaning: "Sent to all other peers, on the wire" },
  { key: "roundTrip", title: "Round trip", unit: "ms", factor: 1e3, least: 50, meaning: "The mean over this peer's links" },
  { key: "buffer", title: "Buffer delay", unit: "ms", factor: 1e3, least: 100, meaning: "How far behind others' objects are shown, or how long input is held back" },
  { key: "error", title: "Error", unit: "cm", factor: 1e2, least: 5, meaning: "How far the logic had others' moving objects from where they were then shown" },
  { key: "tickTime", title: "Tick time", unit: "ms", factor: 1e3, least: 1, meaning: "What one tick takes" },
];

const SPAN_MS = 20_000;

export class Charts {
  #element;
  /** @type {{sample: Sample, at: number}[]} */
  #points = [];

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
  }

  clear() {
    this.#points = [];
  }

  /** @type {(sample: Sample, colour: string) => void} */
  add(sample, colour) {
    const now = performance.now();
    this.#points = [...this.#points.filter(({ at }) => at > now - SPAN_MS), { sample, at: now }];
    // Until the span is full, what there is fills the width.
    const span = Math.max(now - this.#points[0].at, SPAN_MS / 5);
    setChildren(this.#element, "chart", CHARTS, (figure, { key, title, unit, factor, least, meaning }) => {
      const value = sample[key] * factor;
      figure.title = meaning;
      setText(find(figure, "figcaption", HTMLElement), title);
      setText(find(figure, "b", HTMLElement), value.toFixed(value > 0 && value < 1 ? 2 : Number(value > 0 && value < 10)));
      setText(find(figure, "small", HTMLElement), unit);
      const top = Math.max(least / factor, ...this.#points.map((point) => point.sample[key]));
      const line = this.#points.map((point) => [1 - (now - point.at) / span, point.sample[key] / top]);
      plot(find(figure, "canvas", HTMLCanvasElement), line, colour);
    });
  }
}

/** Draws a filled line through points from 0 to 1. @type {(canvas: HTMLCanvasElement, line: number[][], colour: string) => void} */
function plot(canvas, line, colour) {
  const ratio = fitCanvas(canvas);
  const { width, height } = canvas;
  const pen = canvas.getContext("2d", { willReadFrequently: true }); // so small a canvas is quicker off the GPU
  if (!pen) return;
  pen.reset();
  for (const [x, y] of line) pen.lineTo(x * width, height - ratio - y * (height - 3 * ratio));
  Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: 1.5 * ratio, lineJoin: "round" });
  pen.stroke();
  pen.lineTo(width, height);
  pen.lineTo(line[0][0] * width, height);
  pen.globalAlpha = 0.2;
  pen.fill();
}
