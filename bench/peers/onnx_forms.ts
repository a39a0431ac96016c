/** Each layer as a model for ONNX Runtime, in the forms that are worth timing. */

import proto from "onnx-proto";
import { BLOCK_VALUES } from "../../kernels/layers/blocks.ts";
import { type DType, UnsupportedError } from "../../kernels/runtime/mod.ts";
import type { Case } from "../cases/case.ts";
import { blockIntegerBytes, onnxInputs } from "./onnx_inputs.ts";

const { AttributeProto, ModelProto, TensorProto: { DataType } } = proto.onnx;

type OnnxNode = proto.onnx.INodeProto;
type NodeAttributes = Readonly<Record<string, number | number[] | { float: number }>>;

const ELEMENT_TYPES: Partial<Record<DType, number>> = {
  f32: DataType.FLOAT,
  f16: DataType.FLOAT16,
  u8: DataType.UINT8,
};

const LONGEST_CUMSUM = 2 ** 16;

const MICROSOFT = "com.microsoft";
const OPSETS = [{ version: 23 }, { domain: MICROSOFT, version: 1 }];

/** `op` may start with its domain, as in `com.microsoft/Name`. */
function node(
  op: string,
  input: string[],
  output: string,
  attributes: NodeAttributes = {},
): OnnxNode {
  const { INT, INTS, FLOAT } = AttributeProto.AttributeType;
  const [opType, domain] = op.split("/").reverse();
  const attribute = Object.entries(attributes).map(([name, value]) => {
    if (typeof value === "number") return { name, type: INT, i: value };
    return Array.isArray(value)
      ? { name, type: INTS, ints: value }
      : { name, type: FLOAT, f: value.float };
  });
  return { opType, domain, input, output: [output], attribute };
}

/** The fused operator takes and gives the queries as [1, T, H × D]. */
function multiHead([heads, queries, depth]: readonly number[], causal: number): OnnxNode[] {
  return [
    node("Transpose", ["q"], "by query", { perm: [0, 2, 1, 3] }),
    node("Constant", [], "joined", { value_ints: [1, queries, heads * depth] }),
    node("Reshape", ["by query", "joined"], "queries"),
    node(`${MICROSOFT}/MultiHeadAttention`, ["queries", "k", "v"], "mixed", {
      num_heads: heads,
      unidirectional: causal,
    }),
    node("Constant", [], "parted", { value_ints: [1, queries, heads, depth] }),
    node("Reshape", ["mixed", "parted"], "heads"),
    node("Transpose", ["heads"], "y", { perm: [0, 2, 1, 3] }),
  ];
}

/** The same graph between casts, for operators that would otherwise add up in f16. */
function inF32(nodes: readonly OnnxNode[], halves: readonly string[]): OnnxNode[] {
  const widened = (name: string): string => [...halves, "y"].includes(name) ? `wide ${name}` : name;
  return [
    ...halves.map((name) => node("Cast", [name], widened(name), { to: DataType.FLOAT })),
    ...nodes.map((it) => ({
      ...it,
      input: it.input!.map(widened),
      output: it.output!.map(widened),
    })),
    node("Cast", [widened("y")], "y", { to: DataType.FLOAT16 }),
  ];
}

function graphsOf(declared: Case): Record<string, OnnxNode[]> {
  const { operation, inputs, outputs, options = {} } = declared;
  const names = Object.keys(onnxInputs(declared));
  const only = (
    op: string,
    attributes?: NodeAttributes,
    ...more: string[]
  ): Record<string, OnnxNode[]> => ({
    [op]: [node(op, [...names, ...more], "y", attributes)],
  });
  const epsilon = { float: Number(options.eps) };
  if (operation === "softmax") return only("Softmax");
  if (operation === "layer-norm") return only("LayerNormalization", { epsilon });
  if (operation === "rms-norm") return only("RMSNormalization", { epsilon });
  if (operation === "sum") return only("ReduceSum", { keepdims: 0 }, "last axes");
  if (operation === "cumsum" && inputs.x.shape[1] > LONGEST_CUMSUM) {
    throw new UnsupportedError("its CumSum adds up each prefix afresh, and would hang the GPU");
  }
  if (operation === "cumsum") return only("CumSum", {}, "last axis");
  const bits = blockIntegerBytes(declared) * 8 / BLOCK_VALUES;
  if (bits > 0 && options.transposeB) {
    const sizes = { K: inputs.a.shape[1], N: outputs.y.shape[1], block_size: BLOCK_VALUES };
    return only(`${MICROSOFT}/MatMulNBits`, { ...sizes, bits });
  }
  if (operation === "matmul" && bits === 0) {
    if (options.transposeB) return only("Gemm", { transB: 1 });
    return { ...only("MatMul"), ...only("Gemm") };
  }
  // The standard Attention operator has no WebGPU kernel.
  if (operation === "attention" && !options.causalEnd && !options.kvHeads) {
    return { MultiHeadAttention: multiHead(inputs.q.shape, Number(options.causal)) };
  }
  throw new UnsupportedError(`no ONNX form of this ${operation} is written`);
}

/** A tensor's shape in the model. Attention has a batch of one. */
export function onnxShape({ operation }: Case, shape: readonly number[]): number[] {
  return operation === "attention" ? [1, ...shape] : [...shape];
}

/** The models of a case, by name. Throws an `UnsupportedError` if none is written. */
export function modelsOf(declared: Case): Record<string, Uint8Array> {
  const described = (tensors: Case["outputs"]): proto.onnx.IValueInfoProto[] =>
    Object.entries(tensors).map(([name, { dtype, shape }]) => {
      const elemType = ELEMENT_TYPES[dtype];
      if (!elemType) throw new UnsupportedError(`no ONNX form with ${dtype} tensors is written`);
      const dim = onnxShape(declared, shape).map((dimValue) => ({ dimValue }));
      return { name, type: { tensorType: { elemType, shape: { dim } } } };
    });
  const inputs = onnxInputs(declared);
  const halves = Object.keys(inputs).filter((name) => inputs[name].dtype === "f16");
  const graphs = Object.entries(graphsOf(declared)).flatMap(([name, nodes]) =>
    Object.entries({
      [name]: nodes,
      ...halves.length > 0 && { [`${name} in f32`]: inF32(nodes, halves) },
    })
  );
  const [input, output] = [described(inputs), described(declared.outputs)];
  const constants = [{ name: "last axes", dims: [1] }, { name: "last axis", dims: [] }]
    .map((it) => ({ ...it, dataType: DataType.INT64, int64Data: [-1] }));
  return Object.fromEntries(
    graphs.map(([name, nodes]) => {
      const initializer = constants.filter((it) =>
        nodes.some(({ input }) => input!.includes(it.name))
      );
      const graph = { name, node: nodes, input, output, initializer };
      return [name, ModelProto.encode({ irVersion: 10, opsetImport: OPSETS, graph }).finish()];
    }),
  );
}
