// Go's linker cuts a program's data into 100,000 segments, to leave out the zeros between them.
// Zeros compress to nothing and the segments' addresses do not, so one segment is 180 kB less to fetch.

const HEADER_SIZE = 8;
const DATA_SECTION = 11;
const [ACTIVE, I32_CONST, END] = [0x00, 0x41, 0x0b];

/**
 * Returns a number in LEB128, padded to five bytes. Below 2³¹, signed and unsigned are then alike.
 * @param {number} n
 */
const leb = (n) => [0, 7, 14, 21, 28].map((shift) => ((n >>> shift) & 0x7f) | (shift < 28 ? 0x80 : 0));

/**
 * Returns the same module with all its data in one segment.
 * @param {Buffer} wasm
 */
export function mergeSegments(wasm) {
  let at = HEADER_SIZE;

  function number() {
    let n = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = wasm[at++];
      n += (byte & 0x7f) * 2 ** shift;
      if (byte < 0x80) return n;
    }
  }

  /** @param {number[]} bytes */
  function expect(...bytes) {
    if (!bytes.every((byte) => wasm[at++] === byte)) throw new Error(`the wasm's data is not as Go used to write it, at byte ${at}`);
  }

  while (at < wasm.length && wasm[at] !== DATA_SECTION) {
    at++;
    const size = number();
    at += size;
  }
  const sectionStart = at;
  expect(DATA_SECTION);
  number();
  const segments = Array.from({ length: number() }, () => {
    expect(ACTIVE, I32_CONST);
    const address = number();
    expect(END);
    const size = number();
    return { address, bytes: wasm.subarray(at, (at += size)) };
  });

  const start = segments.reduce((least, { address }) => Math.min(least, address), Infinity);
  const end = segments.reduce((most, { address, bytes }) => Math.max(most, address + bytes.length), 0);
  const data = Buffer.alloc(end - start);
  for (const { address, bytes } of segments) data.set(bytes, address - start);
  const head = [1, ACTIVE, I32_CONST, ...leb(start), END, ...leb(data.length)];
  return Buffer.concat([wasm.subarray(0, sectionStart), Buffer.from([DATA_SECTION, ...leb(head.length + data.length), ...head]), data, wasm.subarray(at)]);
}
