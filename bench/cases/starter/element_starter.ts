import { assertDType, type DType, InputError } from "../../../kernels/runtime/mod.ts";
import { BLOCK_BYTES } from "../../../references/quantised.ts";
import { membersUsed, replaceCalls } from "../../../wgsl/read/uses.ts";
import { mapValues } from "../../records.ts";
import { type Operation, type StoredTypes, withDefaults } from "../operation.ts";
import main from "./main.wgsl" with { type: "text" };
import mainBf16 from "./main_bf16.wgsl" with { type: "text" };
import mainBool from "./main_bool.wgsl" with { type: "text" };

const STARTER_DTYPES: readonly DType[] = ["f32", "f16", "bf16", "i32", "u32"];

/** The part of a starter that is particular to its operation. */
export interface StarterElement {
  /** Defines `element(i)`, the value of `y` at an index. `load_x(i)` in it reads any dtype. */
  code: string;
  /** The fields of `params` that it reads as whole numbers. */
  counts?: readonly string[];
  /** The functions of `i` that write any other outputs. */
  alsoCalls?: readonly string[];
}

type Stored = StoredTypes[string];

function storedAs(dtype: Stored): string {
  return dtype === "bf16" || dtype === "bool" || dtype in BLOCK_BYTES ? "u32" : dtype;
}

function blockLoad(name: string, format: keyof typeof BLOCK_BYTES): string {
  const lines = format === "q4_0"
    ? [
      "// A byte's low half is value j of its block, and its high half value j + 16.",
      "let at = block + 2u + i % 16u;",
      `let step = i32(extractBits(${name}[at / 4u], at % 4u * 8u + i % 32u / 16u * 4u, 4u)) - 8;`,
    ]
    : [
      "let at = block + 2u + i % 32u;",
      `let step = extractBits(bitcast<i32>(${name}[at / 4u]), at % 4u * 8u, 8u);`,
    ];
  return [
    `// A block of ${format} is an f16 scale, then 32 small integers that it multiplies.`,
    `fn load_${name}(i: u32) -> f32 {`,
    `  let block = i / 32u * ${BLOCK_BYTES[format]}u;`,
    ...lines.map((line) => `  ${line}`),
    `  return f32(step) * unpack2x16float(${name}[block / 4u] >> (block % 4u * 8u)).x;`,
    "}\n",
  ].join("\n");
}

/** The function `load_x`, for a tensor whose values are packed into words. */
function packedLoad(name: string, type: Stored): string | undefined {
  if (type === "q4_0" || type === "q8_0") return blockLoad(name, type);
  if (type !== "bf16") return undefined;
  return `fn load_${name}(i: u32) -> f32 {\n` +
    `  return bitcast<f32>((${name}[i / 2u] >> (16u * (i % 2u))) << 16u);\n}\n`;
}

function paramsOf(code: string, operation: Operation, counts: readonly string[]): string {
  const fields = Array.from(new Set(["numel", ...membersUsed(code, "params")]), (name) => {
    const isList = Array.isArray(operation.options[name]?.default);
    return `  ${name}: ${counts.includes(name) ? "u32" : isList ? "vec3f" : "f32"},\n`;
  });
  return `// kgauge fills these by their names.\nstruct Params {\n${fields.join("")}}\n`;
}

/** A starter in which each invocation computes one element of `y`. */
export function elementStarter(
  operation: Operation,
  dtype: DType,
  { code: element, counts = [], alsoCalls = [] }: StarterElement,
  stored: StoredTypes = {},
): string {
  const { name, defaultShapes: { everywhere: [shape] } } = operation;
  const allowed = STARTER_DTYPES.filter((it) => operation.dtypes.includes(it));
  assertDType("a starter's --dtype", dtype, allowed);
  const { inputs, outputs } = operation.problem(shape, dtype, withDefaults(operation));
  const types = { ...mapValues({ ...inputs, ...outputs }, (it) => it.dtype), ...stored };
  const flags = Object.entries(stored).map(([tensor, type]) => {
    const flag = `--${tensor in inputs ? "in" : "out"} ${tensor}=${type}`;
    if ((tensor in inputs || tensor === "y") && /^(f32|b?f16|q\d_0)$/.test(type)) return ` ${flag}`;
    throw new InputError(`there is no starter for ${flag}; print one without it, and edit that`);
  });
  const variableOf = (tensor: string): string => tensor === "fn" ? "weight" : tensor;

  const entry = { bf16: mainBf16, bool: mainBool }[types.y as string] ?? main;
  let functions = `${element}\n${entry}`.replaceAll("\r\n", "\n")
    .replace("  EXTRA\n", alsoCalls.map((call) => `  ${call}(i);\n`).join(""))
    .replace("ELEMENT;", types.y === "f16" ? "f16(element(i));" : "element(i);");
  for (const tensor of Object.keys(inputs)) {
    const [variable, type] = [variableOf(tensor), types[tensor]];
    const load = packedLoad(variable, type);
    const indexed = (index: string): string =>
      type === "f16" ? `f32(${variable}[${index}])` : `${variable}[${index}]`;
    if (load) functions = `${load}\n${functions}`;
    else functions = replaceCalls(functions, `load_${variable}`, indexed);
  }
  const variables = Object.entries(types).map(([tensor, type]) =>
    `var<storage, ${tensor in outputs ? "read_write" : "read"}> ${variableOf(tensor)}: ` +
    `array<${storedAs(type)}>;`
  ).concat("var<uniform> params: Params;");
  return [
    `// Check and time it: kgauge try FILE.wgsl --op ${name} --dtype ${dtype}${flags.join("")}\n`,
    ...Object.values(types).includes("f16") ? ["enable f16;\n"] : [],
    paramsOf(functions, operation, ["numel", ...counts]),
    variables.map((variable, binding) => `@group(0) @binding(${binding}) ${variable}\n`).join(""),
    "override WORKGROUP_SIZE: u32 = 256;\n",
    functions.trimEnd(),
  ].join("\n");
}
