// Two changes to what Go's linker writes, neither of which changes what the program does.

const HEADER_SIZE = 8;
const Section = { type: 1, import: 2, function: 3, code: 10, data: 11 };
const Op = { nop: 0x01, end: 0x0b, call: 0x10, localGet: 0x20, i64Load: 0x29, i64Store: 0x37, i32Const: 0x41, i64Const: 0x42 };
const [FUNCTION_TYPE, I32] = [0x60, 0x7f];

/**
 * Returns a number in LEB128, padded to five bytes. Below 2³¹, signed and unsigned are then alike.
 * @param {number} n
 */
const leb = (n) => [0, 7, 14, 21, 28].map((shift) => ((n >>> shift) & 0x7f) | (shift < 28 ? 0x80 : 0));

class Reader {
  /** @param {Buffer} rest */
  constructor(rest) {
    this.rest = rest;
  }

  /** @param {number} size */
  bytes(size) {
    const bytes = this.rest.subarray(0, size);
    this.rest = this.rest.subarray(size);
    return bytes;
  }

  number() {
    return this.bytes(this.rest.findIndex((byte) => byte < 0x80) + 1).reduceRight((n, byte) => 128 * n + (byte & 0x7f), 0);
  }

  /** @param {number[]} expected */
  expect(...expected) {
    if (!this.bytes(expected.length).equals(Buffer.from(expected))) throw new Error("the wasm is not laid out as Go used to write it");
  }
}

/**
 * Returns the same module, smaller to fetch and quicker to run.
 * @param {Buffer} wasm
 */
export function rewrite(wasm) {
  const reader = new Reader(wasm.subarray(HEADER_SIZE));
  /** @type {Map<number, Buffer>} */
  const sections = new Map();
  while (reader.rest.length > 0) {
    const id = reader.number();
    const content = reader.bytes(reader.number());
    sections.set(id || -sections.size, content); // Custom sections all have the ID 0.
  }
  mergeSegments(sections);
  unrollCopies(sections);
  const parts = [...sections].flatMap(([id, content]) => [Buffer.from([Math.max(id, 0), ...leb(content.length)]), content]);
  return Buffer.concat([wasm.subarray(0, HEADER_SIZE), ...parts]);
}

/** @type {(sections: Map<number, Buffer>, id: number) => Reader} */
const read = (sections, id) => new Reader(sections.get(id) ?? Buffer.alloc(0));

/**
 * Go cuts its data into 100,000 segments, to leave out the zeros between them. Zeros compress to
 * nothing and the segments' addresses do not, so one segment is a twentieth less to fetch.
 * @param {Map<number, Buffer>} sections
 */
function mergeSegments(sections) {
  const reader = read(sections, Section.data);
  const segments = Array.from({ length: reader.number() }, () => {
    reader.expect(0, Op.i32Const);
    const address = reader.number();
    reader.expect(Op.end);
    return { address, bytes: reader.bytes(reader.number()) };
  });
  const start = segments.reduce((least, { address }) => Math.min(least, address), Infinity);
  const end = segments.reduce((most, { address, bytes }) => Math.max(most, address + bytes.length), 0);
  const data = Buffer.alloc(end - start);
  for (const { address, bytes } of segments) data.set(bytes, address - start);
  sections.set(Section.data, Buffer.concat([Buffer.from([1, 0, Op.i32Const, ...leb(start), Op.end, ...leb(data.length)]), data]));
}

/** The most bytes that are copied or cleared a word at a time. */
const MAX_UNROLLED = 256;

/**
 * Go copies and clears every vector and pose with memory.copy and memory.fill, for which an engine
 * leaves wasm to call C. Each of a small constant size becomes a call to a few loads and stores.
 * @param {Map<number, Buffer>} sections
 */
function unrollCopies(sections) {
  const sizes = Array.from({ length: MAX_UNROLLED / 8 }, (_, i) => 8 * (i + 1));
  const offsets = (/** @type {number} */ size) => sizes.filter((end) => end <= size).map((end) => [0, ...leb(end - 8)]);
  // Every word is loaded before any is stored, since the two places may overlap.
  const copies = sizes.map((size) => [
    ...offsets(size).flatMap((at) => [Op.localGet, 0, Op.localGet, 1, Op.i64Load, ...at]),
    ...offsets(size).reverse().flatMap((at) => [Op.i64Store, ...at]),
  ]);
  const clears = sizes.map((size) => offsets(size).flatMap((at) => [Op.localGet, 0, Op.i64Const, 0, Op.i64Store, ...at]));

  /** Adds items to a section, and returns the index of the first. @type {(id: number, items: number[][]) => number} */
  function append(id, items) {
    const reader = read(sections, id);
    const count = reader.number();
    sections.set(id, Buffer.concat([Buffer.from(leb(count + items.length)), reader.rest, Buffer.from(items.flat())]));
    return count;
  }
  const type = append(Section.type, [[FUNCTION_TYPE, 2, I32, I32, 0], [FUNCTION_TYPE, 1, I32, 0]]);
  const imported = read(sections, Section.import).number(); // Go imports only functions.
  const first = imported + append(Section.function, [...copies.map(() => leb(type)), ...clears.map(() => leb(type + 1))]);

  const code = read(sections, Section.code).rest;
  for (const [i, size] of sizes.entries()) {
    const constant = size < 64 ? [Op.i32Const, size] : [Op.i32Const, 0x80 | (size & 0x7f), size >> 7];
    replace(code, [...constant, 0xfc, 0x0a, 0, 0], [Op.call, ...leb(first + i)]);
    replace(code, [Op.i32Const, 0, ...constant, 0xfc, 0x0b, 0], [Op.call, ...leb(first + sizes.length + i)]);
  }
  const bodies = [...copies, ...clears].map((body) => [0, ...body, Op.end]); // They have no locals.
  append(Section.code, bodies.map((body) => [...leb(body.length), ...body]));
}

/**
 * Overwrites instructions with shorter ones and padding, so that no function's size changes.
 * @param {Buffer} code
 * @param {number[]} from
 * @param {number[]} to
 */
function replace(code, from, to) {
  const pattern = Buffer.from(from);
  for (let at = code.indexOf(pattern); at >= 0; at = code.indexOf(pattern, at)) code.fill(Op.nop, at, at + from.length).set(to, at);
}
