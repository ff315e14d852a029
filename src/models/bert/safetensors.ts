import { readSync } from "node:fs";

export interface StoredTensor {
  readonly shape: readonly number[];
  /** Reads from disk, so that a table of hundreds of megabytes can be taken a row at a time. */
  values(start?: number, count?: number): Float32Array;
}

export interface Weights {
  has(name: string): boolean;
  get(name: string): StoredTensor;
}

type Header = Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] }>;

/** The tensors of an open safetensors file, which has passed its checksum. */
export function readWeights(descriptor: number): Weights {
  const read = <View extends NodeJS.ArrayBufferView>(into: View, position: number): View => {
    if (readSync(descriptor, into, 0, into.byteLength, position) < into.byteLength)
      throw new Error("The weights end early.");
    return into;
  };
  const headerBytes = Number(read(Buffer.alloc(8), 0).readBigUInt64LE());
  const header: Header = JSON.parse(read(Buffer.alloc(headerBytes), 8).toString());
  // A model with a head keeps its encoder under "bert.".
  const find = (name: string) => header[name] ?? header[`bert.${name}`];

  return {
    has: (name) => find(name) !== undefined,
    get(name) {
      const entry = find(name);
      if (entry?.dtype !== "F32") throw new Error(`The weights have no 32-bit tensor ${name}.`);
      const [from, to] = entry.data_offsets;
      return {
        shape: entry.shape,
        values: (start = 0, count = (to - from) / 4) =>
          read(new Float32Array(count), 8 + headerBytes + from + start * 4),
      };
    },
  };
}
