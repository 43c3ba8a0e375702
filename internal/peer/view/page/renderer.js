// Draws a sketch on a canvas, under a sun that casts shadows.

/** @import {Geometry} from "./geometry.js" */
/** @import {Lens} from "./camera.js" */
/** @import {Sketch} from "./sketch.js" */
import { Mesh, Program, attributeBuffer } from "./gl.js";
import { ZERO, add, dot, looking, measuring, scale, unit } from "./math.js";
import { SOURCES } from "./shaders.js";

const SUN = unit([-0.7, 0.64, -0.3]);
const SHADOW_SIZE = 2048;

/** Layer keeps on the GPU the geometries that are in use. */
class Layer {
  /** @type {Map<Geometry, Mesh>} */
  #meshes = new Map();

  /** @type {(gl: WebGL2RenderingContext, batches: Map<Geometry, number[]>) => void} */
  place(gl, batches) {
    for (const [geometry, mesh] of this.#meshes) {
      if (batches.has(geometry)) continue;
      mesh.delete();
      this.#meshes.delete(geometry);
    }
    for (const [geometry, instances] of batches) {
      const mesh = this.#meshes.get(geometry) ?? new Mesh(gl, geometry);
      this.#meshes.set(geometry, mesh);
      mesh.place(instances);
    }
  }

  draw() {
    for (const mesh of this.#meshes.values()) mesh.draw();
  }
}

/** Returns the sun's view of what the camera looks at. @param {Lens} lens */
function sunView(lens) {
  // Its size and place move in steps, or the shadows' edges would crawl.
  const reach = 1.3 ** Math.ceil(Math.log(lens.range * 1.15 + Math.min(lens.range * 2, 18)) / Math.log(1.3));
  const texel = (2 * reach) / SHADOW_SIZE;
  const { right, up, forward } = looking(ZERO, scale(SUN, -1));
  let centre = add(lens.eye, lens.forward, lens.range + reach * 0.15);
  for (const axis of [right, up]) centre = add(centre, axis, -(dot(centre, axis) % texel));
  const matrix = measuring(centre, [[scale(right, 1 / reach), 0], [scale(up, 1 / reach), 0], [scale(forward, 0.2 / reach), 0], [ZERO, 1]]);
  return { matrix, texel };
}

export class Renderer {
  #gl;
  #programs;
  #shadows;
  #ribbons;
  #solids = new Layer();
  #ghosts = new Layer();

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const gl = canvas.getContext("webgl2", { alpha: false });
    if (!gl) throw new Error("this browser has no WebGL 2, or it is switched off");
    this.#gl = gl;
    this.#programs = Object.fromEntries(Object.entries(SOURCES).map(([name, sources]) => [name, new Program(gl, sources)]));

    const depths = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, depths);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_SIZE, SHADOW_SIZE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    this.#shadows = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#shadows);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, depths, 0);

    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    this.#ribbons = { array, buffer: attributeBuffer(gl, 0, [3, 4], 0) };

    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @type {(sketch: Sketch, lens: Lens) => void} */
  draw(sketch, lens) {
    const [gl, programs, sun] = [this.#gl, this.#programs, sunView(lens)];
    this.#solids.place(gl, sketch.solids);
    this.#ghosts.place(gl, sketch.ghosts);
    gl.disable(gl.BLEND);
    gl.depthMask(true);

    this.#begin(this.#shadows, SHADOW_SIZE, SHADOW_SIZE);
    programs.shadow.use({ view: sun.matrix });
    this.#solids.draw();

    this.#begin(null, gl.drawingBufferWidth, gl.drawingBufferHeight);
    const common = { view: lens.matrix(), eye: lens.eye, sun: SUN };
    const haze = 1 / (lens.range * 3 + Math.min(lens.range * 10, 70));
    programs.solid.use({ ...common, haze, sunView: sun.matrix, shadowTexel: sun.texel, cellSize: sketch.cellSize });
    this.#solids.draw();

    gl.depthMask(false);
    gl.bindVertexArray(null);
    programs.sky.use({ sun: SUN, forward: lens.forward, right: scale(lens.right, lens.spread[0]), up: scale(lens.up, lens.spread[1]) });
    gl.drawArrays(gl.TRIANGLES, 0, 3);

    gl.enable(gl.BLEND);
    programs.ghost.use(common);
    this.#ghosts.draw();
    programs.ribbon.use(common);
    this.#drawRibbons(sketch.ribbons);
  }

  /** @type {(target: WebGLFramebuffer | null, width: number, height: number) => void} */
  #begin(target, width, height) {
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.viewport(0, 0, width, height);
    gl.clear(gl.DEPTH_BUFFER_BIT);
  }

  /** @param {number[]} vertices */
  #drawRibbons(vertices) {
    const gl = this.#gl;
    gl.disable(gl.CULL_FACE);
    gl.bindVertexArray(this.#ribbons.array);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#ribbons.buffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(vertices), gl.DYNAMIC_DRAW);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, vertices.length / 7);
  }
}
