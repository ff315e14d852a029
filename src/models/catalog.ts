export interface ModelFile {
  /** Within the repository, with forward slashes. */
  readonly path: string;
  readonly bytes: number;
  readonly sha256: string;
}

export interface EmbeddingModel {
  /** Stored with each vector: those of different models cannot be compared. */
  readonly id: string;
  /** Its name on the model hub. */
  readonly repository: string;
  readonly dimensions: number;
  /** A longer text is embedded by its start. Counts the two marker tokens. */
  readonly maxTokens: number;
  /** One `.onnx` file and one `tokenizer.json`. The checksums pin the version, since a mirror may serve only `main`. */
  readonly files: readonly ModelFile[];
  /** Cosine thresholds. Each model spreads its scores in its own way. */
  readonly similarity: { readonly unrelated: number; readonly related: number; readonly strong: number };
}

export const defaultEmbeddingModel: EmbeddingModel = {
  id: "all-MiniLM-L6-v2",
  repository: "Xenova/all-MiniLM-L6-v2",
  dimensions: 384,
  maxTokens: 256,
  files: [
    {
      path: "tokenizer.json",
      bytes: 711_661,
      sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    {
      path: "onnx/model_quantized.onnx",
      bytes: 22_972_370,
      sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
  ],
  similarity: { unrelated: 0.22, related: 0.35, strong: 0.55 },
};
