import { type Operation, withDefaults } from "../operation.ts";
import { assertDType } from "../../../kernels/runtime/tensor/dtype.ts";
import type { DType } from "../../../kernels/runtime/mod.ts";
import main from "./main.wgsl" with { type: "text" };
import mainBf16 from "./main_bf16.wgsl" with { type: "text" };
import mainBool from "./main_bool.wgsl" with { type: "text" };

const STARTER_DTYPES: readonly DType[] = ["f32", "f16", "bf16", "i32", "u32"];

/** The part of a starter that is particular to its operation. */
export interface Element {
  /** Defines `element(i)`, the value of `y` at an index. `load_x(i)` in it reads any dtype. */
  code: string;
  /** The fields of `params` that it reads as whole numbers. */
  counts?: readonly string[];
  /** The functions of `i` that write any other outputs. */
  alsoCalls?: readonly string[];
}

function storedAs(dtype: DType): string {
  return dtype === "bf16" || dtype === "bool" ? "u32" : dtype;
}

/** Replaces `load_x(…)` with plain indexing, or for bf16 defines it. */
function withLoads(code: string, name: string, dtype: DType): string {
  if (dtype === "bf16") {
    return `fn load_${name}(i: u32) -> f32 {\n` +
      `  return bitcast<f32>((${name}[i / 2u] >> (16u * (i % 2u))) << 16u);\n}\n\n${code}`;
  }
  const call = new RegExp(String.raw`\bload_${name}\(((?:[^()]|\([^()]*\))*)\)`, "g");
  return code.replace(call, dtype === "f16" ? `f32(${name}[$1])` : `${name}[$1]`);
}

function paramsOf(code: string, operation: Operation, counts: readonly string[]): string {
  const names = new Set(["numel", ...code.matchAll(/params\.(\w+)/g).map(([, name]) => name)]);
  const fields = Array.from(names, (name) => {
    const isList = Array.isArray(operation.options[name]?.default);
    return `  ${name}: ${counts.includes(name) ? "u32" : isList ? "vec3f" : "f32"},\n`;
  });
  return `// kgauge fills these by their names.\nstruct Params {\n${fields.join("")}}\n`;
}

/** A starter in which each invocation computes one element of `y`. */
export function elementStarter(
  operation: Operation,
  dtype: DType,
  { code: element, counts = [], alsoCalls = [] }: Element,
): string {
  const { name, dtypes, defaultShapes: { everywhere: [shape] } } = operation;
  assertDType("a starter's --dtype", dtype, STARTER_DTYPES.filter((it) => dtypes.includes(it)));
  const { inputs, outputs } = operation.problem(shape, dtype, withDefaults(operation));
  const variableOf = (tensor: string): string => tensor === "fn" ? "weight" : tensor;

  const entry = ({ bf16: mainBf16, bool: mainBool }[outputs.y.dtype as string] ?? main)
    .replace(/ {2}EXTRA\r?\n/, alsoCalls.map((call) => `  ${call}(i);\n`).join(""))
    .replace("ELEMENT;", outputs.y.dtype === "f16" ? "f16(element(i));" : "element(i);");
  const functions = Object.entries(inputs).reduce(
    (code, [tensor, input]) => withLoads(code, variableOf(tensor), input.dtype),
    `${element}\n${entry}`.replaceAll("\r\n", "\n"),
  );
  const variables = Object.entries({ ...inputs, ...outputs }).map(([tensor, layout]) =>
    `var<storage, ${tensor in outputs ? "read_write" : "read"}> ${variableOf(tensor)}: ` +
    `array<${storedAs(layout.dtype)}>;`
  ).concat("var<uniform> params: Params;");
  return [
    `// Check and time it: kgauge try FILE.wgsl --op ${name} --dtype ${dtype}\n`,
    ...dtype === "f16" ? ["enable f16;\n"] : [],
    paramsOf(functions, operation, ["numel", ...counts]),
    variables.map((variable, binding) => `@group(0) @binding(${binding}) ${variable}\n`).join(""),
    "override WORKGROUP_SIZE: u32 = 256;\n",
    functions.trimEnd(),
  ].join("\n");
}
