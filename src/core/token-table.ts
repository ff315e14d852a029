const slotBits = 18;
const slotCount = 1 << slotBits;
const entryBytes = 1 << 21;
/** Keys made to collide go uncached, and slow nothing else down. */
const maxProbes = 16;

/**
 * A cache keyed by a run of bytes. A `Map` would need each run cut out as a string and hashed again,
 * which was a fifth of the time spent reading transcripts. When it is full it starts afresh.
 */
export class TokenTable<Value> {
  /** For each slot, the hash of its key and where its entry starts in `#entries`; 0 when it is free. */
  readonly #slots = new Int32Array(slotCount * 2);
  /** Each entry is three bytes for its value's index, one for its key's length, and the key. */
  readonly #entries = new Uint8Array(entryBytes);
  #values: Value[] = [];
  #used = 1;

  /** `hash` may be any function of the key, which must be shorter than 256 bytes. */
  get(bytes: Uint8Array, start: number, end: number, hash: number): Value | undefined {
    const slots = this.#slots;
    const entries = this.#entries;
    for (let probe = 0; probe < maxProbes; probe++) {
      const slot = slotOf(hash, probe);
      const entry = slots[slot + 1] as number;
      if (entry === 0) break;
      if (slots[slot] !== hash || entries[entry + 3] !== end - start) continue;
      let at = start;
      while (at < end && bytes[at] === entries[entry + 4 + at - start]) at++;
      if (at < end) continue;
      const index =
        (entries[entry] as number) |
        ((entries[entry + 1] as number) << 8) |
        ((entries[entry + 2] as number) << 16);
      return this.#values[index];
    }
    return undefined;
  }

  add(bytes: Uint8Array, start: number, end: number, hash: number, value: Value): void {
    if (this.#values.length >= slotCount / 2 || this.#used + 4 + end - start > entryBytes) {
      this.#slots.fill(0);
      this.#values = [];
      this.#used = 1;
    }
    for (let probe = 0; probe < maxProbes; probe++) {
      const slot = slotOf(hash, probe);
      if (this.#slots[slot + 1] !== 0) continue;
      const index = this.#values.push(value) - 1;
      this.#slots[slot] = hash;
      this.#slots[slot + 1] = this.#used;
      for (const byte of [index, index >> 8, index >> 16, end - start]) this.#entries[this.#used++] = byte;
      for (let at = start; at < end; at++) this.#entries[this.#used++] = bytes[at] as number;
      return;
    }
  }
}

function slotOf(hash: number, probe: number): number {
  return (((Math.imul(hash, 0x9e3779b1) >>> (32 - slotBits)) + probe) & (slotCount - 1)) * 2;
}
