// JavaScript cannot reach the processor's bit-count instruction, and WebAssembly can. The one function
// needed is short enough to assemble here, for each width of vector, so the build needs no other compiler.

/** Memory starts with the distance last found and the query's bits; vectors follow. Offsets are in bytes. */
export const layout = { distance: 0, query: 4 };

export interface Scanner {
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
  /** The offset of the first vector in a range, which must not be empty, that is nearer than `limit`; else `end`. */
  next(start: number, end: number, limit: number): number;
}

/** Node's types leave WebAssembly out. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Scanner };
};

const i32 = 0x7f;
const op = {
  ...{ loop: [0x03, 0x40], if: [0x04, 0x40], end: 0x0b, repeatIf: [0x0d, 0], return: 0x0f },
  ...{ get: 0x20, tee: 0x22, load: [0x28, 2], store: [0x36, 2], constant: 0x41 },
  ...{ less: 0x49, popcount: 0x69, add: 0x6a, xor: 0x73 },
};

export function createScanner(bytesPerVector: number): Scanner {
  const [at, end, limit, distance] = [0, 1, 2, 3];
  const zero = [op.constant, 0];
  const addEachWord = Array.from({ length: bytesPerVector / 4 }, (_, word) => [
    [op.get, at, op.load, integer(word * 4)],
    [zero, op.load, integer(layout.query + word * 4)],
    [op.xor, op.popcount, op.add],
  ]);
  const body = [
    list([1, i32]),
    op.loop,
    [zero, addEachWord, op.tee, distance, op.get, limit, op.less],
    [op.if, zero, op.get, distance, op.store, layout.distance, op.get, at, op.return, op.end],
    [op.get, at, op.constant, integer(bytesPerVector), op.add, op.tee, at],
    [op.get, end, op.less, op.repeatIf],
    op.end,
    [op.get, end, op.end],
  ];
  const sections = {
    magicAndVersion: [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    types: [1, sized(list([0x60, list(i32, i32, i32), list(i32)]))],
    functions: [3, sized(list(0))],
    memories: [5, sized(list([0, 1]))],
    exports: [7, sized(list([name("next"), 0, 0], [name("memory"), 2, 0]))],
    code: [10, sized(list(sized(body)))],
  };
  const module = new WebAssembly.Module(Uint8Array.from(flat(Object.values(sections))));
  return new WebAssembly.Instance(module).exports;
}

type Code = number | readonly Code[];

const flat = (code: Code): number[] => (typeof code === "number" ? [code] : code.flatMap(flat));
const list = (...items: Code[]): Code => [integer(items.length), items];
const sized = (code: Code): Code => list(...flat(code));
const name = (text: string): Code => list(...Buffer.from(text));

/** LEB128, in a form that reads the same signed and unsigned. */
function integer(value: number): Code {
  return value < 0x40 ? value : [(value & 0x7f) | 0x80, integer(value >> 7)];
}
