import type { Settings } from "../core/setting-definitions.ts";

export interface ModelFile {
  /** Within the repository, with forward slashes. */
  readonly path: string;
  readonly bytes: number;
  readonly sha256: string;
  /** For a graph that is built here, not downloaded: the publisher's safetensors file, of a BERT model. */
  readonly builtFrom?: ModelFile & { readonly attentionHeads: number };
}

export interface LocalModel {
  /** Stored with each vector: those of different models cannot be compared. */
  readonly id: string;
  /** What messages call it. */
  readonly role: "embedding model" | "reranker";
  /** Its name on the model hub. */
  readonly repository: string;
  /** Only the start of a longer text is read. Counts the marker tokens. */
  readonly maxTokens: number;
  /** One `.onnx` file and one `tokenizer.json`. The checksums pin the version, since a mirror may serve only `main`. */
  readonly files: readonly ModelFile[];
}

export interface EmbeddingModel extends LocalModel {
  readonly dimensions: number;
  /** The reranker reads only English, and would bury what such a model finds in other languages. */
  readonly multilingual?: boolean;
  /** Cosine thresholds. Each model spreads its scores in its own way. */
  readonly similarity: { readonly unrelated: number; readonly related: number; readonly strong: number };
}

export const defaultEmbeddingModel: EmbeddingModel = {
  id: "all-MiniLM-L6-v2",
  role: "embedding model",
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

const multilingualModel: EmbeddingModel = {
  id: "paraphrase-multilingual-MiniLM-L12-v2",
  role: "embedding model",
  repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
  dimensions: 384,
  multilingual: true,
  maxTokens: 128,
  files: [
    {
      path: "tokenizer.json",
      bytes: 9_081_518,
      sha256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
    {
      path: "waymark-int8.onnx",
      bytes: 119_459_781,
      sha256: "59b93221d138bcb076e48564b98067bb3415fce0544ff459038e418b7d3da26c",
      builtFrom: {
        path: "model.safetensors",
        bytes: 470_641_600,
        sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        attentionHeads: 12,
      },
    },
  ],
  // Each lets through about the share of unrelated pairs that the default model's does.
  similarity: { unrelated: 0.26, related: 0.39, strong: 0.57 },
};

export const embeddingModels: Record<Settings["embeddingModel"], EmbeddingModel> = {
  "all-MiniLM-L6-v2": defaultEmbeddingModel,
  multilingual: multilingualModel,
};

export const rerankerModel: LocalModel = {
  id: "ms-marco-MiniLM-L6-v2",
  role: "reranker",
  repository: "cross-encoder/ms-marco-MiniLM-L6-v2",
  maxTokens: 128,
  files: [
    {
      path: "tokenizer.json",
      bytes: 711_396,
      sha256: "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
    },
    {
      path: "waymark-int8.onnx",
      bytes: 23_612_962,
      sha256: "1a58a6dc805cf39e05ec05c1d7abc4a80c080d2a906ba3a3a63f71bffc3a77ec",
      builtFrom: {
        path: "model.safetensors",
        bytes: 90_870_598,
        sha256: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
        attentionHeads: 12,
      },
    },
  ],
};
