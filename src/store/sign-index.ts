/** The sign bits of many vectors, in memory. A scan by Hamming distance finds the few worth scoring properly. */
export class SignIndex {
  readonly #words: number;
  #bits = new Int32Array(0);
  #keys = new Float64Array(0);
  #size = 0;

  constructor(bytesPerVector: number) {
    this.#words = bytesPerVector / 4;
  }

  get size(): number {
    return this.#size;
  }

  get lastKey(): number {
    return this.#keys[this.#size - 1] ?? 0;
  }

  /** `signs` holds the bits of each key's vector, one after another. */
  add(keys: readonly number[], signs: Uint8Array): void {
    const size = this.#size + keys.length;
    if (size > this.#keys.length) {
      const [bits, oldKeys] = [this.#bits, this.#keys];
      const capacity = Math.ceil(size * 1.25);
      this.#bits = new Int32Array(capacity * this.#words);
      this.#keys = new Float64Array(capacity);
      this.#bits.set(bits);
      this.#keys.set(oldKeys);
    }
    new Uint8Array(this.#bits.buffer).set(signs, this.#size * this.#words * 4);
    this.#keys.set(keys, this.#size);
    this.#size = size;
  }

  /** The keys of the `count` nearest, in no order. */
  nearest(signs: Uint8Array, count: number): number[] {
    const distances = this.#distances(new Int32Array(Uint8Array.from(signs).buffer));
    const histogram = new Uint32Array(this.#words * 32 + 1);
    for (let index = 0; index < distances.length; index++)
      (histogram[distances[index] as number] as number)++;

    let cutoff = 0;
    let roomAtCutoff = count;
    while (cutoff < histogram.length && (histogram[cutoff] as number) < roomAtCutoff) {
      roomAtCutoff -= histogram[cutoff++] as number;
    }
    const keys: number[] = [];
    for (let index = 0; index < distances.length; index++) {
      const distance = distances[index] as number;
      if (distance < cutoff || (distance === cutoff && roomAtCutoff-- > 0))
        keys.push(this.#keys[index] as number);
    }
    return keys;
  }

  #distances(query: Int32Array): Uint16Array {
    const bits = this.#bits;
    const words = this.#words;
    const distances = new Uint16Array(this.#size);
    for (let index = 0, offset = 0; index < distances.length; index++) {
      let distance = 0;
      for (let word = 0; word < words; word++) {
        let x = (bits[offset++] as number) ^ (query[word] as number);
        x -= (x >>> 1) & 0x55555555;
        x = (x & 0x33333333) + ((x >>> 2) & 0x33333333);
        distance += Math.imul((x + (x >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
      }
      distances[index] = distance;
    }
    return distances;
  }
}
