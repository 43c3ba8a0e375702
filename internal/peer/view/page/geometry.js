// The triangles that everything is drawn with.

/** @import {Vec} from "./math.js" */
import { byAxis, cross, sub, unit } from "./math.js";

/**
 * A vertex is a corner and a normal, and is drawn at corner × core + normal × radius.
 * So one geometry serves every rounded box, and one every sphere and capsule.
 * @typedef {object} Geometry
 * @property {Float32Array} vertices
 * @property {Uint32Array} indices
 * @property {Vec} low the least of its corners
 * @property {Vec} high the greatest
 * @property {boolean} twoSided
 */

/** @type {(vertices: number[], indices: number[], twoSided?: boolean) => Geometry} */
function geometry(vertices, indices, twoSided = false) {
  /** @type {(pick: typeof Math.min) => Vec} */
  const bound = (pick) => byAxis((axis) => vertices.reduce((best, n, i) => (i % 6 === axis ? pick(best, n) : best), vertices[axis]));
  return { vertices: new Float32Array(vertices), indices: new Uint32Array(indices), low: bound(Math.min), high: bound(Math.max), twoSided };
}

/**
 * Adds the triangles of a grid of vertices.
 * @type {(indices: number[], first: number, rows: number, columns: number) => void}
 */
function stitch(indices, first, rows, columns) {
  for (let row = 0; row + 1 < rows; row++) {
    for (let column = 0; column + 1 < columns; column++) {
      const at = first + row * columns + column;
      indices.push(at, at + columns, at + columns + 1, at, at + columns + 1, at + 1);
    }
  }
}

/** Returns a box whose edges curve in twice so many steps. @param {number} steps */
function rounded(steps) {
  const leans = Array.from({ length: steps + 1 }, (_, i) => Math.tan(((i / steps) * Math.PI) / 4));
  const stops = [...leans.toReversed().map((lean) => [-1, -lean]), ...leans.map((lean) => [1, lean])];
  /** @type {number[][]} */
  const [vertices, indices] = [[], []];
  for (let face = 0; face < 6; face++) {
    const side = face < 3 ? 1 : -1;
    /** @type {(u: number, v: number) => Vec} */
    const onFace = (u, v) => byAxis((axis) => [side, u * side, v][(axis + face) % 3]);
    stitch(indices, vertices.length / 6, stops.length, stops.length);
    for (const u of stops) {
      for (const v of stops) vertices.push(...onFace(u[0], v[0]), ...unit(onFace(u[1], v[1])));
    }
  }
  return geometry(vertices, indices);
}

/** Returns a tyre round the x axis. */
function tyre() {
  const sides = 24;
  // Along the axle and out from it, for the corner and then for the normal.
  const profile = [[-1, 0, -1, 0], [-1, 0.86, -1, 0], [-0.65, 1, 0, 1], [0.65, 1, 0, 1], [1, 0.86, 1, 0], [1, 0, 1, 0]];
  /** @type {number[][]} */
  const [vertices, indices] = [[], []];
  for (let i = 0; i <= sides; i++) {
    const [y, z] = [Math.cos((i / sides) * 2 * Math.PI), Math.sin((i / sides) * 2 * Math.PI)];
    for (const [x, out, normalX, normalOut] of profile) vertices.push(x, y * out, z * out, normalX, y * normalOut, z * normalOut);
  }
  stitch(indices, 0, sides + 1, profile.length);
  return geometry(vertices, indices);
}

/** Returns flat triangles. @type {(triangles: Vec[][], twoSided?: boolean) => Geometry} */
export function faceted(triangles, twoSided) {
  const vertices = triangles.flatMap(([a, b, c]) => {
    const normal = unit(cross(sub(b, a), sub(c, a)));
    return [...a, ...normal, ...b, ...normal, ...c, ...normal];
  });
  return geometry(vertices, [...Array(triangles.length * 3).keys()], twoSided);
}

export const BOX = rounded(1);
export const BALL = rounded(4);
export const TYRE = tyre();
