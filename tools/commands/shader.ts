import { Command } from "commander";
import type { Kernel } from "../../bench/cases/case.ts";
import { featuredVariants } from "../../bench/harness/selection.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import { dtypeOption, integerIn, parseShape } from "../flags.ts";
import { addDeviceFlags, type DeviceFlags, openGpu } from "../open_gpu.ts";
import { print, printError } from "../output/terminal.ts";
import { matchingKernels, type SelectionFlags } from "../select_kernels.ts";

interface ShaderFlags extends DeviceFlags, SelectionFlags {
  dispatch?: number;
  json?: boolean;
}

const EXAMPLES = `
The WGSL is what this device runs at that size. Where the filter leaves a choice, it is for f32,
the case of a plain bench, and the tuned kernel.

Examples:
  kgauge shader relu --kernel basic
  kgauge shader gelu --dtype f16 --shape 1000x3000 > gelu.wgsl
  kgauge shader mhc-pre/bf16/1024x4x4096/ --dispatch 1`;

function prefer(kernels: Kernel[], test: (kernel: Kernel) => boolean): Kernel[] {
  return kernels.some(test) ? kernels.filter(test) : kernels;
}

/** The one kernel that a filter means. */
function chooseKernel(filter: string, flags: ShaderFlags): Kernel {
  // Whole parts of an id come first, so that an operation's name does not mean longer names too.
  let kernels = prefer(
    matchingKernels([filter], flags),
    ({ id }) => `/${id}`.includes(`/${filter}`),
  );
  kernels = prefer(kernels, ({ id }) => `/${id}/`.includes(`/${filter}/`));
  const operations = [...new Set(kernels.map(({ declared }) => declared.operation))];
  if (operations.length > 1) {
    throw new InputError(`"${filter}" matches ${operations.join(", ")}; name one of them`);
  }
  kernels = prefer(kernels, ({ declared }) => declared.dtype === "f32");
  kernels = prefer(kernels, (it) => featuredVariants(it.declared, { software: false }).length > 0);
  return kernels.findLast(({ declared }) => declared === kernels[0].declared)!;
}

async function shader(filter: string, flags: ShaderFlags): Promise<void> {
  const { id, declared, variant } = chooseKernel(filter, flags);
  using gpu = await openGpu(flags);
  using plan = declared.variants[variant](gpu);
  const all = plan.export();
  const { dispatch } = flags;
  if ((dispatch ?? 0) > all.length) {
    throw new InputError(`${id} has no dispatch ${dispatch}; it has ${all.length}`);
  }
  const chosen = dispatch === undefined ? all : [all[dispatch - 1]];
  if (flags.json) {
    const withoutBytes = (_key: string, it: unknown): unknown =>
      it instanceof Uint8Array ? undefined : it;
    return print(JSON.stringify({ id, device: gpu.info, dispatches: chosen }, withoutBytes));
  }
  const modules = chosen.map((each) => {
    const place = all.length > 1 ? `, dispatch ${all.indexOf(each) + 1} of ${all.length}` : "";
    return `// ${id}${place}\n${each.code}`;
  });
  print(modules.join("\n").trimEnd());
  if (chosen.length > 1) {
    printError(`These are ${chosen.length} modules, run in order; --dispatch N prints one.`);
  }
}

/** `kgauge shader`. */
export function createCommand(): Command {
  const command = new Command("shader")
    .description("print a kernel's WGSL, with its bindings, uniform values and grid")
    .argument("<filter>", "an operation, or more of an id (family/operation/dtype/case/variant)")
    .option("--kernel <name>", "the kernel variant")
    .addOption(dtypeOption("the dtype"))
    .option("--shape <sizes>", "your own size, such as 1000x3000", parseShape)
    .option("--dispatch <n>", "one dispatch of several, counted from 1", integerIn(1, 2 ** 16))
    .option("--json", "print one JSON document");
  return addDeviceFlags(command).addHelpText("after", EXAMPLES).action(shader);
}
