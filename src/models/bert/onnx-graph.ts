import protobuf from "protobufjs";

/** The fields of ONNX's format that Waymark writes, by their numbers in onnx.proto. */
const schema = `
  syntax = "proto2";
  message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated Opset opsets = 8; }
  message Opset { optional string domain = 1; optional int64 version = 2; }
  message Graph {
    repeated Node nodes = 1; optional string name = 2; repeated Tensor constants = 5;
    repeated Value inputs = 11; repeated Value outputs = 12;
  }
  message Node {
    repeated string inputs = 1; repeated string outputs = 2; optional string operator = 4;
    repeated Attribute attributes = 5; optional string domain = 7;
  }
  message Attribute { optional string name = 1; optional float f = 2; optional int64 i = 3; optional int32 type = 20; }
  message Tensor { repeated int64 dims = 1; optional int32 type = 2; optional string name = 8; optional bytes data = 9; }
  message Value { optional string name = 1; optional Type type = 2; }
  message Type { optional TensorType tensor = 1; }
  message TensorType { optional int32 element = 1; }
`;

export const elementTypes = { Float32Array: 1, Int8Array: 3, BigInt64Array: 7 };

/** The domain of onnxruntime's fused operators. */
const fusedDomain = "com.microsoft";

/** An ONNX graph under construction. Each method returns the name of the value that it adds. */
export class OnnxGraph {
  readonly #nodes: object[] = [];
  readonly #constants: object[] = [];
  readonly #inputs: object[] = [];

  input(name: string): string {
    this.#inputs.push({ name, type: { tensor: { element: elementTypes.BigInt64Array } } });
    return name;
  }

  constant(
    values: Float32Array | Int8Array | BigInt64Array,
    dims: readonly number[] = [values.length],
  ): string {
    const name = `c${this.#constants.length}`;
    const data = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    this.#constants.push({ name, dims, data, type: elementTypes[values[Symbol.toStringTag]] });
    return name;
  }

  /** An attribute is written as an integer if it is whole. An empty name leaves out an optional input. */
  node(operator: string, inputs: string[], attributes: Record<string, number> = {}, domain = ""): string {
    const name = `n${this.#nodes.length}`;
    this.#nodes.push({
      operator,
      domain,
      inputs,
      outputs: [name],
      attributes: Object.entries(attributes).map(([name, value]) =>
        Number.isInteger(value) ? { name, i: value, type: 2 } : { name, f: value, type: 1 },
      ),
    });
    return name;
  }

  fused(operator: string, inputs: string[], attributes?: Record<string, number>): string {
    return this.node(operator, inputs, attributes, fusedDomain);
  }

  encode(output: string): Uint8Array {
    const graph = {
      name: "bert",
      nodes: this.#nodes,
      constants: this.#constants,
      inputs: this.#inputs,
      outputs: [{ name: output, type: { tensor: { element: elementTypes.Float32Array } } }],
    };
    const opsets = [
      { domain: "", version: 17 },
      { domain: fusedDomain, version: 1 },
    ];
    return protobuf.parse(schema).root.lookupType("Model").encode({ irVersion: 8, graph, opsets }).finish();
  }
}
