import type { Operation, Options } from "../../bench/cases/operation.ts";
import { type Gpu, InputError, type Tensor } from "../../kernels/runtime/mod.ts";
import type { TensorSources } from "../formats/tensor_files.ts";
import type { TensorSource } from "../formats/tensor_source.ts";
import { upload } from "./transfer.ts";

/** An operation, and all that it needs but a device. */
interface OperationCall {
  operation: Operation;
  inputs: Readonly<Record<string, TensorSource>>;
  options: Options;
  variant: string;
}

/** Picks an operation's inputs, and checks what can be checked with no device. */
export function inputsFor(operation: Operation, sources: TensorSources): OperationCall["inputs"] {
  const { name, inputs: names, dtypes } = operation;
  const stray = sources.named.find((each) => !names.includes(each));
  if (stray) throw new InputError(`${name} has no input "${stray}"; it takes ${names.join(", ")}`);
  const inputs = Object.fromEntries(names.map((each) => [each, sources.need(each)]));
  const { dtype } = inputs[names[0]];
  if (dtypes.includes(dtype)) return inputs;
  throw new InputError(
    `${names[0]} has dtype ${dtype}, which ${name} does not take; ` +
      `convert it to one of ${dtypes.join(", ")}`,
  );
}

/** Runs an operation to its end. Its outputs are the caller's to dispose of. */
export async function applyOperation(
  gpu: Gpu,
  { operation, inputs, options, variant }: OperationCall,
): Promise<Record<string, Tensor>> {
  // Planning comes first: it refuses wrong shapes and oversized tensors before any is read.
  using plan = operation.plan(gpu, inputs, options, { variant });
  using temporary = new DisposableStack();
  const uploaded: Record<string, Tensor> = {};
  for (const [name, source] of Object.entries(inputs)) {
    uploaded[name] = temporary.use(await upload(gpu, source));
  }
  const outputs = Object.fromEntries(
    Object.entries(plan.outputs).map(([name, { shape, dtype }]) => [name, gpu.zeros(shape, dtype)]),
  );
  plan.run({ ...uploaded, ...outputs });
  await gpu.finish();
  return outputs;
}
