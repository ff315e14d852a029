import { closeSync, openSync } from "node:fs";
import { bertGraph } from "../../src/models/bert/bert-graph.ts";
import { readWeights } from "../../src/models/bert/safetensors.ts";
import { defaultEmbeddingModel } from "../../src/models/catalog.ts";
import { scratch } from "../helpers/scratch.ts";
import { hubOf, pinned } from "./mock-hub.ts";

const width = 64;
const vocabulary = ["[UNK]", "[CLS]", "[SEP]", "kettle", "garden", "ticket", "note"];

const special = (id) => ({ SpecialToken: { id, type_id: 0 } });
const tokenizer = {
  added_tokens: [],
  normalizer: { type: "BertNormalizer", lowercase: true },
  pre_tokenizer: { type: "BertPreTokenizer" },
  post_processor: {
    type: "TemplateProcessing",
    single: [special("[CLS]"), { Sequence: { id: "A", type_id: 0 } }, special("[SEP]")],
  },
  decoder: null,
  model: {
    type: "WordPiece",
    unk_token: "[UNK]",
    continuing_subword_prefix: "##",
    vocab: Object.fromEntries(vocabulary.map((token, id) => [token, id])),
  },
};

/** One layer with seeded random weights. Words weigh most, so texts that share them are near each other. */
function safetensors(seed) {
  let state = seed;
  const header = {};
  const values = [];
  const add = (name, shape, spread, centre = 0) => {
    const start = values.length * 4;
    for (let left = shape[0] * (shape[1] ?? 1); left > 0; left--) {
      state = (state * 48271) % 2147483647;
      values.push(centre + spread * (state / 2147483647 - 0.5));
    }
    header[name] = { dtype: "F32", shape, data_offsets: [start, values.length * 4] };
  };
  add("embeddings.word_embeddings.weight", [vocabulary.length, width], 2);
  add("embeddings.position_embeddings.weight", [32, width], 0.1);
  add("embeddings.token_type_embeddings.weight", [2, width], 0.1);
  const layer = "encoder.layer.0";
  const attention = ["self.query", "self.key", "self.value", "output.dense"].map(
    (name) => `attention.${name}`,
  );
  for (const name of [...attention, "intermediate.dense", "output.dense"]) {
    add(`${layer}.${name}.weight`, [width, width], 0.1);
    add(`${layer}.${name}.bias`, [width], 0.1);
  }
  for (const name of ["embeddings", `${layer}.attention.output`, `${layer}.output`]) {
    add(`${name}.LayerNorm.weight`, [width], 0.1, 1);
    add(`${name}.LayerNorm.bias`, [width], 0.1);
  }
  const json = Buffer.from(JSON.stringify(header));
  const length = BigUint64Array.of(BigInt(json.length));
  return Buffer.concat([Buffer.from(length.buffer), json, Buffer.from(Float32Array.from(values).buffer)]);
}

/** A model that really runs, and a hub that publishes it as safetensors. */
export async function tinyBert(seed) {
  const contents = {
    "tokenizer.json": Buffer.from(JSON.stringify(tokenizer)),
    "model.safetensors": safetensors(seed),
  };
  const weights = openSync(scratch().write("weights", contents["model.safetensors"]), "r");
  const graph = bertGraph(readWeights(weights), 2);
  closeSync(weights);
  const [tokens, published] = Object.entries(contents).map(([path, content]) => pinned(path, content));
  const model = {
    ...defaultEmbeddingModel,
    id: `tiny-${seed}`,
    repository: `example/tiny-${seed}`,
    dimensions: width,
    maxTokens: 32,
    files: [tokens, { ...pinned("built.onnx", graph), builtFrom: { ...published, attentionHeads: 2 } }],
  };
  return { model, contents, hub: await hubOf(contents) };
}
