import { type Gpu, InputError } from "../../../kernels/runtime/mod.ts";
import { withFileErrors } from "../../files.ts";
import { printable } from "../../output/table.ts";

/** A shader's text, and its name in messages. */
export interface Source {
  /** The path, or `<stdin>`. */
  name: string;
  /** The WGSL. */
  code: string;
}

/** Valid WGSL that Chrome accepts, by the sign of it in the compiler's message. */
const KNOWN_GAPS: readonly [sign: RegExp, gap: string][] = [
  [/identifier: `subgroupElect`/, "it lacks subgroupElect; test subgroup_invocation_id == 0"],
  [
    /is a pointer of space|`unrestricted_pointer_parameters`/,
    "it refuses storage, uniform and workgroup pointers as arguments; use the variable itself",
  ],
  [
    /bitcast\s*<\s*vec[24](h|\s*<\s*f16)|(f16|vec[24]h).*Unable to cast|Unable to cast.*enable f16/s,
    "it cannot bitcast between f16 vectors and words; use pack2x16float and unpack2x16float",
  ],
  [
    /enable-extension `(chromium_|subgroup)|language extension (`subgroup|is not yet)/,
    "it lacks this extension",
  ],
];

/** Reads a shader from a file, or from stdin if `path` is `-`. */
export async function readSource(path: string): Promise<Source> {
  const name = path === "-" ? "<stdin>" : path;
  const bytes = await withFileErrors(
    `read ${name}`,
    () => path === "-" ? new Response(Deno.stdin.readable).bytes() : Deno.readFile(path),
  );
  if (bytes.includes(0)) throw new InputError(`${name} is UTF-16 or binary; save it as UTF-8 text`);
  return { name, code: new TextDecoder().decode(bytes) };
}

/** For an error of types the compiler points at the whole function, but draws the expression. */
function markedExpression(drawing: string[], code: string): [number, number] | undefined {
  const marked = drawing.findLastIndex((line) => /naga::ir::Expression/.test(line));
  const quoted = drawing.slice(0, Math.max(marked, 0)).findLast((line) => /^\s*\d+ │/.test(line));
  if (!quoted) return undefined;
  const line = parseInt(quoted);
  // Counting from the line's end steps over the drawing's margin and its widened tabs.
  const fromEnd = quoted.trimEnd().length - drawing[marked].search(/\^|naga::/);
  return [line, Math.max((code.split("\n")[line - 1] ?? "").trimEnd().length - fromEnd, 0) + 1];
}

/** Throws an `InputError` that starts with `file:line:column` unless the shader compiles. */
export async function assertCompiles(gpu: Gpu, { name, code }: Source): Promise<void> {
  const { errors, pipelines } = gpu.context;
  const [module, outcome] = errors.capture(
    `compiling ${name}`,
    () => gpu.device.createShaderModule({ code: pipelines.dialect(code) }),
  );
  const failure = await outcome;
  if (!failure) return;
  const error = (await module.getCompilationInfo()).messages.find(({ type }) => type === "error");
  if (!error) throw failure;

  const [headline, ...rest] = error.message.trim().split("\n");
  const drawing = rest.filter((line) => !/^\s*┌─|^: |^\s*│?\s*$/.test(line));
  const [line, column] = markedExpression(drawing, code) ?? [error.lineNum, error.linePos];
  const place = line > 0 ? `${name}:${line}:${column}` : name;
  const evidence = `${error.message}${/\benable\s[^;]*\bf16/.test(code) ? " enable f16" : ""}`;
  const gap = KNOWN_GAPS.find(([sign]) => sign.test(evidence));
  const isTemplate = /^\s*#\w|\{\{|\{%|\$\{/.test(code.split("\n")[line - 1] ?? "");
  const lines = [
    `${place}: ${headline.replace(/^Shader.*? error: /, "")}`,
    ...drawing,
    ...gap ? [`This is a known gap in Deno's compiler (naga), not in WGSL: ${gap[1]}.`] : [],
    ...isTemplate ? ["If this is a template, expand it and pipe the result to: kgauge try -"] : [],
  ];
  throw new InputError(lines.map((text) => printable(text.trimEnd())).join("\n"));
}
