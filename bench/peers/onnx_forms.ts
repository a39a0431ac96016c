/** Each layer as a model for ONNX Runtime, in the forms that are worth timing. */

import proto from "onnx-proto";
import { UnsupportedError } from "../../kernels/runtime/mod.ts";
import type { Case } from "../cases/case.ts";

const { AttributeProto, ModelProto, TensorProto: { DataType } } = proto.onnx;

type OnnxNode = proto.onnx.INodeProto;
type Attributes = Readonly<Record<string, number | number[] | { float: number }>>;

const MICROSOFT = "com.microsoft";
const OPSETS = [{ version: 23 }, { domain: MICROSOFT, version: 1 }];

/** `op` may start with its domain, as in `com.microsoft/Name`. */
function node(op: string, input: string[], output: string, attributes: Attributes = {}): OnnxNode {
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

function graphsOf({ operation, inputs, options = {} }: Case): Record<string, OnnxNode[]> {
  const names = Object.keys(inputs);
  const only = (
    op: string,
    attributes?: Attributes,
    ...more: string[]
  ): Record<string, OnnxNode[]> => ({
    [op]: [node(op, [...names, ...more], "y", attributes)],
  });
  const epsilon = { float: Number(options.eps) };
  if (operation === "softmax") return only("Softmax");
  if (operation === "layer-norm") return only("LayerNormalization", { epsilon });
  if (operation === "rms-norm") return only("RMSNormalization", { epsilon });
  if (operation === "sum") return only("ReduceSum", { keepdims: 0 }, "last axes");
  if (operation === "cumsum") return only("CumSum", {}, "last axis");
  if (operation === "matmul") {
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
      if (dtype !== "f32" && dtype !== "f16") {
        throw new UnsupportedError(`no ONNX form with ${dtype} tensors is written`);
      }
      const dim = onnxShape(declared, shape).map((dimValue) => ({ dimValue }));
      const elemType = dtype === "f32" ? DataType.FLOAT : DataType.FLOAT16;
      return { name, type: { tensorType: { elemType, shape: { dim } } } };
    });
  const [input, output] = [described(declared.inputs), described(declared.outputs)];
  const constants = [{ name: "last axes", dims: [1] }, { name: "last axis", dims: [] }]
    .map((it) => ({ ...it, dataType: DataType.INT64, int64Data: [-1] }));
  return Object.fromEntries(
    Object.entries(graphsOf(declared)).map(([name, nodes]) => {
      const initializer = constants.filter((it) => nodes[0].input!.includes(it.name));
      const graph = { name, node: nodes, input, output, initializer };
      return [name, ModelProto.encode({ irVersion: 10, opsetImport: OPSETS, graph }).finish()];
    }),
  );
}
