import { elementTypes, OnnxGraph } from "./onnx-graph.ts";
import type { StoredTensor, Weights } from "./safetensors.ts";

/**
 * Processors with AVX2 and no VNNI add pairs of products in 16 bits, which overflow on larger weights.
 * Within this limit every processor computes the same sums.
 */
const weightLimit = 64;
const layerNormEpsilon = 1e-12;

/**
 * A BERT model as ONNX, for one unpadded text a run. It gives each token's vector or, when the weights
 * include a classifier, the logits. The catalog pins the result's checksum, so any change to the bytes
 * written here makes every user download the weights again.
 */
export function bertGraph(weights: Weights, attentionHeads: number): Uint8Array {
  const graph = new OnnxGraph();
  const integers = (...values: number[]) => graph.constant(BigInt64Array.from(values, BigInt));
  const floats = (name: string) => graph.constant(weights.get(name).values(), weights.get(name).shape);
  const firstToken = (x: string) => graph.node("Slice", [x, integers(0), integers(1), integers(1)]);

  function dense(x: string, name: string): string {
    const { rows, width, values, scales } = quantiseRows(weights.get(`${name}.weight`), weightLimit);
    const matrix = graph.constant(transpose(values, rows, width), [width, rows]);
    return graph.fused("DynamicQuantizeMatMul", [
      x,
      matrix,
      graph.constant(scales),
      "",
      floats(`${name}.bias`),
    ]);
  }

  function addAndNormalise(x: string, skipped: string, name: string): string {
    const inputs = [x, skipped, floats(`${name}.LayerNorm.weight`), floats(`${name}.LayerNorm.bias`)];
    return graph.fused("SkipLayerNormalization", inputs, { epsilon: layerNormEpsilon });
  }

  function embed(ids: string, types: string): string {
    const { rows, width, values, scales } = quantiseRows(
      weights.get("embeddings.word_embeddings.weight"),
      127,
    );
    const quantised = graph.node("Gather", [graph.constant(values, [rows, width]), ids]);
    const words = graph.node("Mul", [
      graph.node("Cast", [quantised], { to: elementTypes.Float32Array }),
      graph.node("Gather", [graph.constant(scales, [rows, 1]), ids]),
    ]);
    const length = graph.node("Shape", [ids], { start: 1 });
    const places = graph.node("Slice", [
      floats("embeddings.position_embeddings.weight"),
      integers(0),
      length,
    ]);
    const segments = graph.node("Gather", [floats("embeddings.token_type_embeddings.weight"), types]);
    return addAndNormalise(words, graph.node("Add", [segments, places]), "embeddings");
  }

  /** Updates the tokens in `asking`, which attend to all of `x`. */
  function layer(asking: string, x: string, name: string): string {
    const self = `${name}.attention.self`;
    const attended = graph.fused(
      "MultiHeadAttention",
      [dense(asking, `${self}.query`), dense(x, `${self}.key`), dense(x, `${self}.value`)],
      { num_heads: attentionHeads },
    );
    const mixed = addAndNormalise(
      dense(attended, `${name}.attention.output.dense`),
      asking,
      `${name}.attention.output`,
    );
    const wide = graph.fused("Gelu", [dense(mixed, `${name}.intermediate.dense`)]);
    return addAndNormalise(dense(wide, `${name}.output.dense`), mixed, `${name}.output`);
  }

  const classifies = weights.has("classifier.weight");
  const hasLayer = (index: number) => weights.has(`encoder.layer.${index}.output.dense.weight`);
  let x = embed(graph.input("input_ids"), graph.input("token_type_ids"));
  for (let index = 0; hasLayer(index); index++) {
    // A classifier reads only the first token, which spares most of the last layer's work.
    x = layer(classifies && !hasLayer(index + 1) ? firstToken(x) : x, x, `encoder.layer.${index}`);
  }
  return graph.encode(classifies ? dense(graph.node("Tanh", [dense(x, "pooler.dense")]), "classifier") : x);
}

/** Whole numbers within ±limit, and for each row the scale that restores it. */
function quantiseRows(tensor: StoredTensor, limit: number) {
  const [rows = 0, width = 0] = tensor.shape;
  const values = new Int8Array(rows * width);
  const scales = new Float32Array(rows);
  for (let row = 0; row < rows; row++) {
    const exact = tensor.values(row * width, width);
    let largest = 0;
    for (let i = 0; i < width; i++) largest = Math.max(largest, Math.abs(exact[i] ?? 0));
    const scale = Math.fround(largest / limit) || 1;
    scales[row] = scale;
    for (let i = 0; i < width; i++) values[row * width + i] = Math.round((exact[i] ?? 0) / scale);
  }
  return { rows, width, values, scales };
}

function transpose(values: Int8Array, rows: number, width: number): Int8Array {
  const turned = new Int8Array(values.length);
  for (let row = 0; row < rows; row++) {
    for (let i = 0; i < width; i++) turned[i * rows + row] = values[row * width + i] ?? 0;
  }
  return turned;
}
