// Wraps points in a convex shape.

/** @import {Vec} from "./math.js" */
import { add, cross, distance, dot, length, scale, sub, unit } from "./math.js";

/**
 * Returns the hull's triangles, anticlockwise from outside. It tries every
 * plane, which is quick enough for the 64 points that a hull may have.
 * @param {Vec[]} points
 */
export function wrap(points) {
  const size = Math.max(...points.map((point) => distance(point, points[0])));
  const tolerance = size * 1e-6;
  /** @type {Map<string, Vec[]>} */
  const faces = new Map();
  for (const [a, b, c] of triples(points)) {
    const area = cross(sub(b, a), sub(c, a));
    if (length(area) <= size * tolerance) continue;
    for (const normal of [unit(area), scale(unit(area), -1)]) {
      const level = dot(normal, a);
      if (points.some((point) => dot(normal, point) > level + tolerance)) continue;
      const onFace = points.map((point) => dot(normal, point) >= level - tolerance);
      const key = onFace.join();
      const corners = points.filter((_, i) => onFace[i]);
      if (!faces.has(key)) faces.set(key, outline(corners, normal, unit(sub(b, a))));
    }
  }
  return [...faces.values()].flatMap((face) => face.slice(2).map((corner, i) => [face[0], face[i + 1], corner]));
}

/** @param {Vec[]} points */
function* triples(points) {
  for (let i = 0; i < points.length; i++) {
    for (let j = 0; j < i; j++) {
      for (let k = 0; k < j; k++) yield [points[i], points[j], points[k]];
    }
  }
}

/**
 * Returns the corners round points in one plane, anticlockwise about its normal.
 * @type {(points: Vec[], normal: Vec, along: Vec) => Vec[]}
 */
function outline(points, normal, along) {
  // Sorting askew to the edge keeps rounding from shuffling the points on it.
  const askew = add(along, cross(normal, along), 0.3712);
  const sorted = points.toSorted((a, b) => dot(a, askew) - dot(b, askew));
  const half = (/** @type {Vec[]} */ ordered) => {
    /** @type {Vec[]} */
    const chain = [];
    for (const point of ordered) {
      while (chain.length > 1) {
        const [a, b] = chain.slice(-2);
        if (dot(cross(sub(b, a), sub(point, a)), normal) > 0) break;
        chain.pop();
      }
      chain.push(point);
    }
    return chain.slice(0, -1);
  };
  return [...half(sorted), ...half(sorted.toReversed())];
}
