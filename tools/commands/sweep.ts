import { Command, InvalidArgumentError, Option } from "commander";
import type { Options } from "../../bench/cases/operation.ts";
import { findOperation } from "../../bench/cases/options.ts";
import { OPERATIONS } from "../../bench/families.ts";
import { type Axes, COVER, sweepJobs } from "../../bench/tune/sweep_jobs.ts";
import type { DType } from "../../kernels/runtime/mod.ts";
import {
  dtypeOption,
  integerIn,
  parseShape,
  repeatable,
  repeatsOption,
  seedOption,
} from "../flags.ts";
import { addMeasureFlags, measure, type MeasureFlags } from "../measure.ts";
import { heatmaps } from "../output/heatmap.ts";
import { printError } from "../output/terminal.ts";
import { SHOWCASE } from "../select_kernels.ts";

interface SweepFlags extends MeasureFlags {
  op: string;
  dtype: DType;
  kernel?: string;
  shape?: number[][];
  launch?: Axes;
  workgroupSizes?: Axes[string];
  workgroups?: Axes[string];
}

const EXAMPLES = `
Every launch is verified at small, ragged sizes before any is timed. Where fewer than two
parameters are named, the kernel's first ones are swept too.

Examples:
  kgauge sweep -o sweep.json
  kgauge sweep --op gelu --dtype f16 --kernel float4 --shape 1024x1024
  kgauge sweep --workgroup-sizes 128,256 --workgroups 132,1056,cover
  kgauge sweep --op eq --kernel tuned
  kgauge sweep --op mhc-pre --dtype bf16 --launch rows --launch lanes=8,16,32`;

function parseValues(text: string): Axes[string] {
  const count = integerIn(1, 2 ** 24);
  return [...new Set(text.split(",").map((item) => item === COVER ? item : count(item)))];
}

function parseAxis(text: string, earlier: Axes = {}): Axes {
  const [, name, values] = /^(\w+)(?:=(.*))?$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("It must be NAME, or NAME=VALUES such as rows=1,2,4.");
  return { ...earlier, [name]: values === undefined ? [] : parseValues(values) };
}

async function sweep(flags: SweepFlags): Promise<void> {
  const { dtype, kernel: variant, shape: shapes, workgroupSizes: workgroupSize, workgroups } =
    flags;
  const operation = findOperation(OPERATIONS, flags.op);
  const options = flags.op === SHOWCASE.operation ? SHOWCASE.options as Options : undefined;
  const axes = {
    ...workgroupSize && { workgroupSize },
    ...workgroups && { workgroups },
    ...flags.launch,
  };
  await measure({
    command: "sweep",
    flags,
    jobs(gpu) {
      const jobs = sweepJobs(gpu, { operation, dtype, options, variant, shapes, axes });
      if (gpu.info.software && !shapes && !operation.axes) {
        printError("These shapes take many minutes on a software renderer; try --shape 1024x1024.");
      }
      return jobs;
    },
    view: ({ results }) => flags.verbose || flags.markdown ? undefined : heatmaps(results),
  });
}

/** `kgauge sweep`. */
export function createCommand(): Command {
  const names = OPERATIONS.map(({ name }) => name);
  const command = new Command("sweep")
    .description("time a kernel over its launch parameters, as a heatmap")
    .addOption(
      new Option("--op <name>", "the operation").choices(names).default(SHOWCASE.operation),
    )
    .addOption(dtypeOption("its dtype").default("f32"))
    .option("--kernel <name>", "one kernel (default: the grid-stride ones, or else tuned)")
    .option(
      "--shape <sizes>",
      "a size to time; repeatable (default: 4096x4096, 6144x4096 and 4096x8192, or the " +
        "operation's own)",
      repeatable(parseShape),
    )
    .option(
      "--launch <name[=list]>",
      "a launch parameter to sweep, by default over the kernel's own values; repeatable",
      parseAxis,
    )
    .option("--workgroup-sizes <list>", "short for --launch workgroupSize=LIST", parseValues)
    .option(
      "--workgroups <list>",
      `short for --launch workgroups=LIST; ${COVER} is enough to cover the input`,
      parseValues,
    )
    .addOption(repeatsOption())
    .addOption(seedOption());
  return addMeasureFlags(command).addHelpText("after", EXAMPLES).action(sweep);
}
