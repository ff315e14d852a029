/** Turns text into unit-length vectors. */
export interface Embedder {
  /** One vector per text, in order. A text's vector does not depend on the others in the call. */
  embed(texts: readonly string[]): Promise<Float32Array[]>;
  readonly runtime: "native" | "wasm";
  close(): Promise<void>;
}
