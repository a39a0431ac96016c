import { Command } from "commander";
import type { Operation } from "../../bench/cases/operation.ts";
import { findOperation, parseOptions } from "../../bench/cases/options.ts";
import { OPERATIONS } from "../../bench/families.ts";
import { formatList, InputError } from "../../kernels/runtime/mod.ts";
import { assertDistinct, assertOutput, isStdout } from "../files.ts";
import { repeatable } from "../flags.ts";
import { openTensorSources } from "../formats/tensor_files.ts";
import { addDeviceFlags, type DeviceFlags, openGpu } from "../open_gpu.ts";
import { addOperationFlags, givenOptions } from "../operation_flags.ts";
import { print, printError } from "../output/terminal.ts";
import { applyOperation, inputsFor } from "../run/apply_operation.ts";
import { outputFilesFrom, tensorLoss, writeOutputFile, type Written } from "../run/output_files.ts";

interface RunFlags extends DeviceFlags {
  output: string[];
  kernel?: string;
  json?: boolean;
}

const HELP = `
Operations and their tensors:
${listOperations()}

Examples:
  kgauge run gelu in.safetensors -o out.safetensors
  kgauge run leaky-relu x=in.npy --slope 0.1 -o out.npy
  kgauge run lt a=model.safetensors:lm_head.weight b=limit.npy -o mask.npy`;

function variantOf({ name, variants }: Operation, kernel = variants.at(-1)!): string {
  if (variants.includes(kernel)) return kernel;
  throw new InputError(`${name} has no kernel "${kernel}"; choose ${variants.join(", ")}`);
}

async function run(name: string, specs: string[], flags: RunFlags): Promise<void> {
  const operation = findOperation(OPERATIONS, name);
  const options = parseOptions(operation, givenOptions(flags));
  const variant = variantOf(operation, flags.kernel);
  const files = outputFilesFrom(operation, flags.output);
  const soleName = operation.inputs.length === 1 ? operation.inputs[0] : undefined;
  const sources = await openTensorSources(specs, soleName);
  const inputs = inputsFor(operation, sources);
  await assertDistinct(files.map(({ path }) => path));
  // It may write over an input: all is read before anything is written.
  for (const file of files) {
    const lossOf = tensorLoss(file, Object.values(inputs), sources.wholeFiles);
    await assertOutput(file.path, [flags.tuning], lossOf);
  }
  const say = files.some(({ path }) => isStdout(path)) ? printError : print;

  using gpu = await openGpu(flags);
  const tensors = await applyOperation(gpu, { operation, inputs, options, variant });
  const outputs: Written[] = [];
  for (const file of files) outputs.push(...await writeOutputFile(file, tensors));

  for (const { name, dtype, shape, path } of outputs) {
    const computed = tensors[name].dtype;
    if (dtype !== computed) {
      printError(`NumPy has no ${computed}: ${path} holds ${dtype}, exactly.`);
    }
    if (!flags.json) say(`${name}: ${dtype} ${formatList(shape)} → ${path}`);
  }
  if (flags.json) {
    say(JSON.stringify({ device: gpu.info, operation: name, kernel: variant, options, outputs }));
  }
}

function listOperations(): string {
  const bySignature = Map.groupBy(
    OPERATIONS,
    ({ inputs, outputs }) => `${inputs.join(", ")} → ${outputs.join(", ")}`,
  );
  return Array.from(
    bySignature,
    ([signature, operations]) => `  ${operations.map(({ name }) => name).join(", ")}: ${signature}`,
  ).join("\n");
}

/** `kgauge run`. */
export function createCommand(): Command {
  const command = new Command("run")
    .description("apply an operation to tensors in .safetensors or .npy files")
    .argument("<operation>", "one of those below")
    .argument(
      "<input...>",
      "FILE.safetensors, NAME=FILE.npy, NAME=FILE:TENSOR or NAME=INDEX.json:TENSOR",
    )
    .requiredOption(
      "-o, --output <file>",
      "a .safetensors or .npy file, or - for safetensors on stdout; NAME=FILE takes one output, and may be repeated",
      repeatable(String),
    )
    .option("--kernel <name>", "the kernel variant (default: tuned)")
    .option("--json", "print one JSON document");
  return addDeviceFlags(addOperationFlags(command)).addHelpText("after", HELP).action(run);
}
