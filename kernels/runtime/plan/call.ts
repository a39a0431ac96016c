// What a library function does: find its plan, allocate its outputs, and queue it.

import { assertOneOf } from "../device/assertions.ts";
import { InputError } from "../device/errors.ts";
import type { DType } from "../tensor/dtype.ts";
import { assertTensor, type Gpu, Tensor } from "../tensor/gpu.ts";
import { byteSpan } from "../tensor/layout.ts";
import type { Plan, Tensors } from "./plan.ts";

/** One use of a library function. */
export interface LibraryCall {
  /** The operation and every option that shapes its plan. */
  settings: readonly unknown[];
  inputs: Tensors;
  /** The outputs that the caller supplies. The others are allocated. */
  outputs: Readonly<Record<string, Tensor | undefined>>;
  /** Makes the plan, the first time that these settings and layouts are seen. */
  plan(gpu: Gpu): Plan;
}

const MOST_PLANS = 256;
const MOST_BYTES = 256 * 2 ** 20;

/** Each `Gpu`'s plans, the least recently used first. */
const caches = new WeakMap<Gpu, Map<string, Plan>>();

function cachedPlan(gpu: Gpu, key: string, create: LibraryCall["plan"]): Plan {
  let plans = caches.get(gpu);
  if (!plans) caches.set(gpu, plans = new Map());
  const plan = plans.get(key) ?? create(gpu);
  if (!plans.delete(key)) {
    let bytes = [plan, ...plans.values()].reduce((sum, it) => sum + it.heldBytes, 0);
    for (const [oldKey, oldest] of plans) {
      if (plans.size < MOST_PLANS && bytes <= MOST_BYTES) break;
      bytes -= oldest.heldBytes;
      oldest.dispose();
      plans.delete(oldKey);
    }
  }
  plans.set(key, plan);
  return plan;
}

function spell(setting: unknown): string {
  if (typeof setting === "string") return `"${setting}"`;
  return typeof setting === "object" ? JSON.stringify(setting) : String(setting);
}

/** Queues an operation through its cached plan, and returns all its outputs. */
export function call({ settings, inputs, outputs, plan: create }: LibraryCall): Tensors {
  const tensors: Record<string, Tensor> = { ...inputs };
  for (const name in outputs) if (outputs[name] !== undefined) tensors[name] = outputs[name];
  let key = "";
  for (const setting of settings) key += `${spell(setting)},`;
  for (const name in tensors) {
    assertTensor(name, tensors[name]);
    key += `|${name} ${tensors[name].signature}`;
  }
  const { gpu } = Object.values(inputs)[0];
  const plan = cachedPlan(gpu, key, create);

  const { allocator } = gpu.context;
  const results: Record<string, Tensor> = {};
  try {
    for (const name in plan.outputs) {
      const layout = plan.outputs[name];
      tensors[name] ??= new Tensor(gpu, allocator.recycle(byteSpan(layout).end), layout, true);
      results[name] = tensors[name];
    }
    plan.run(tensors);
  } catch (error) {
    for (const name in results) if (!outputs[name]) results[name].dispose();
    throw error;
  }
  return results;
}

/** Throws if an option is neither one that all functions take, nor among the operation's `own`. */
export function assertOptions(operation: string, options: object, own: readonly string[]): void {
  const known = [...own, "out", "variant", "launch"];
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined) assertOneOf(`${operation} option`, name, known);
  }
}

/**
 * Calls an operation whose one output is `y`. Its planner gets the tensors and all the options.
 * Those are part of the plan's key, so their names are checked only when a plan is made.
 */
export function callPlanner<Descriptor, D extends DType>(
  planner: (gpu: Gpu, descriptor: Descriptor) => Plan,
  operation: string,
  inputs: Tensors,
  options: { out?: Tensor<D> },
  ownOptions: readonly string[] = [],
): Tensor<D> {
  if (typeof options !== "object") {
    throw new InputError(`the options of ${operation} must be an object, but are ${options}`);
  }
  const { out, ...settings } = options;
  const plan = (gpu: Gpu): Plan => {
    assertOptions(operation, settings, ownOptions);
    return planner(gpu, { ...settings, ...inputs, operation, y: out } as Descriptor);
  };
  const { y } = call({ settings: [operation, settings], inputs, outputs: { y: out }, plan });
  return y as Tensor<D>;
}
