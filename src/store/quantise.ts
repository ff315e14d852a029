// Vectors are stored twice: a byte per dimension to score with, and a bit per dimension to scan.

/** Scaled so that the largest component fills a byte. A cosine does not depend on the scale, so it is not kept. */
export function toBytes(vector: Float32Array): Uint8Array {
  let largest = 0;
  for (const value of vector) largest = Math.max(largest, Math.abs(value));
  const bytes = new Uint8Array(vector.length);
  for (let index = 0; index < bytes.length; index++)
    bytes[index] = Math.round(((vector[index] as number) / (largest || 1)) * 127);
  return bytes;
}

export function fromBytes(bytes: Uint8Array): Float32Array {
  const values = new Float32Array(signed(bytes));
  const length = Math.hypot(...values) || 1;
  return values.map((value) => value / length);
}

/** The cosine between a unit vector and a stored one. */
export function cosine(unit: Float32Array, bytes: Uint8Array): number {
  const values = signed(bytes);
  let dot = 0;
  let squares = 0;
  for (let index = 0; index < values.length; index++) {
    const value = values[index] as number;
    dot += value * (unit[index] as number);
    squares += value * value;
  }
  return squares === 0 ? 0 : dot / Math.sqrt(squares);
}

/** Padded to whole 32-bit words. */
export function signBits(vector: Float32Array): Uint8Array {
  const bits = new Uint8Array(Math.ceil(vector.length / 32) * 4);
  vector.forEach((value, index) => {
    if (value > 0) bits[index >> 3] = (bits[index >> 3] as number) | (1 << (index & 7));
  });
  return bits;
}

function signed(bytes: Uint8Array): Int8Array {
  return new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);
}
