// Thin wrappers round WebGL 2.

/** @import {Geometry} from "./geometry.js" */

/** @typedef {Record<string, number | number[] | Float32Array>} Uniforms floats, vectors and matrices, by name */

export class Program {
  #gl;
  #program;
  /** @type {Map<string, WebGLUniformLocation | null>} */
  #locations = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string[]} sources the vertex and the fragment shader
   */
  constructor(gl, sources) {
    this.#gl = gl;
    this.#program = gl.createProgram();
    [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].forEach((type, i) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, sources[i]);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(`a shader failed: ${gl.getShaderInfoLog(shader)}`);
      gl.attachShader(this.#program, shader);
    });
    gl.linkProgram(this.#program);
    if (!gl.getProgramParameter(this.#program, gl.LINK_STATUS)) throw new Error(`a shader failed: ${gl.getProgramInfoLog(this.#program)}`);
  }

  /** @param {Uniforms} uniforms those that the program lacks are ignored */
  use(uniforms) {
    const gl = this.#gl;
    gl.useProgram(this.#program);
    for (const [name, value] of Object.entries(uniforms)) {
      if (!this.#locations.has(name)) this.#locations.set(name, gl.getUniformLocation(this.#program, name));
      const location = this.#locations.get(name) ?? null;
      if (typeof value === "number") gl.uniform1f(location, value);
      else if (value.length === 3) gl.uniform3fv(location, value);
      else gl.uniformMatrix4fv(location, false, value);
    }
  }
}

/**
 * Makes a buffer whose records feed consecutive attributes of the bound vertex array.
 * @param {WebGL2RenderingContext} gl
 * @param {number} first the first attribute
 * @param {number[]} sizes the floats in each
 * @param {number} divisor 1 for a record an instance, and 0 for a record a vertex
 */
export function attributeBuffer(gl, first, sizes, divisor) {
  const buffer = gl.createBuffer();
  gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
  const stride = 4 * sizes.reduce((a, b) => a + b);
  let offset = 0;
  sizes.forEach((size, i) => {
    gl.enableVertexAttribArray(first + i);
    gl.vertexAttribPointer(first + i, size, gl.FLOAT, false, stride, offset);
    gl.vertexAttribDivisor(first + i, divisor);
    offset += 4 * size;
  });
  return buffer;
}

/** Mesh is a geometry on the GPU, and the places where it is drawn. */
export class Mesh {
  #gl;
  #geometry;
  #array;
  #buffers;
  #count = 0;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Geometry} geometry
   */
  constructor(gl, geometry) {
    this.#gl = gl;
    this.#geometry = geometry;
    this.#array = gl.createVertexArray();
    gl.bindVertexArray(this.#array);
    const vertices = attributeBuffer(gl, 0, [3, 3], 0);
    gl.bufferData(gl.ARRAY_BUFFER, geometry.vertices, gl.STATIC_DRAW);
    const indices = gl.createBuffer();
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, indices);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, geometry.indices, gl.STATIC_DRAW);
    this.#buffers = { vertices, indices, instances: attributeBuffer(gl, 2, [4, 4, 4, 4], 1) };
  }

  /** @param {number[]} instances sixteen numbers each */
  place(instances) {
    const gl = this.#gl;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffers.instances);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(instances), gl.DYNAMIC_DRAW);
    this.#count = instances.length / 16;
  }

  draw() {
    const gl = this.#gl;
    if (this.#geometry.twoSided) gl.disable(gl.CULL_FACE);
    else gl.enable(gl.CULL_FACE);
    gl.bindVertexArray(this.#array);
    gl.drawElementsInstanced(gl.TRIANGLES, this.#geometry.indices.length, gl.UNSIGNED_INT, 0, this.#count);
  }

  delete() {
    this.#gl.deleteVertexArray(this.#array);
    for (const buffer of Object.values(this.#buffers)) this.#gl.deleteBuffer(buffer);
  }
}
