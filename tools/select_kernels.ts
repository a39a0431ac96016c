import { type Command, Option } from "commander";
import { CASES, OPERATIONS } from "../bench/families.ts";
import type { Case, Kernel } from "../bench/cases/case.ts";
import { caseOf, type Operation } from "../bench/cases/operation.ts";
import { refusalOf } from "../bench/cases/options.ts";
import type { Result } from "../bench/results/results.ts";
import { kernelsOf } from "../bench/harness/selection.ts";
import { type DType, DTYPES, InputError } from "../kernels/runtime/mod.ts";
import { applyFilters } from "../bench/results/filters.ts";
import { dtypeOption, parseShape, seedOption } from "./flags.ts";

/** The case whose operation `sweep` and `bench --profile` take when none is named. */
export const SHOWCASE: Case = CASES.find(({ showcase }) => showcase)!;

/** The flags that `addSelectionFlags` adds. */
export interface SelectionFlags {
  /** Every case, not the command's default ones. */
  all?: boolean;
  kernel?: string;
  dtype?: DType;
  group?: string;
  /** A size that replaces the declared cases. */
  shape?: number[];
}

/** Adds the arguments and flags that choose cases. */
export function addSelectionFlags(command: Command): Command {
  return command
    .argument("[filter...]", "keep ids (family/operation/dtype/case/variant) that contain any one")
    .option("--all", "every case, not just the default ones")
    .option("--kernel <name>", "one kernel variant, such as tuned")
    .addOption(dtypeOption("one dtype"))
    .option("--group <name>", "one suite of cases, such as tensara or tail")
    .addOption(
      new Option("--shape <sizes>", "your own size, such as 1000x3000; in f32 unless --dtype")
        .argParser(parseShape).conflicts("group"),
    )
    .addOption(seedOption());
}

function casesAt(shape: readonly number[], dtype: DType, filters: readonly string[]): Case[] {
  const fits = (operation: Operation): boolean => !refusalOf(operation, dtype, shape);
  for (const filter of filters) {
    const named = OPERATIONS.filter(({ family, name }) =>
      `${family}/${name}/${dtype}/`.includes(filter)
    );
    if (named.length > 0 && !named.some(fits)) throw refusalOf(named[0], dtype, shape);
  }
  return OPERATIONS.filter(fits).map((operation) => caseOf(operation, shape, dtype));
}

function keep(
  kernels: Kernel[],
  flag: string,
  wanted: string | undefined,
  of: (kernel: Kernel) => unknown,
): Kernel[] {
  const kept = kernels.filter((kernel) => wanted === undefined || of(kernel) === wanted);
  if (kept.length > 0) return kept;
  const offered = [...new Set(kernels.map(of))].filter(Boolean).join(", ");
  throw new InputError(`no selected case has ${flag} ${wanted}; they have ${offered}`);
}

/** Every kernel that the filters and flags allow. */
export function matchingKernels(
  filters: readonly string[],
  flags: SelectionFlags,
): Kernel[] {
  const {
    shape,
    dtype = shape && DTYPES.find((it) => filters.some((filter) => filter.includes(`/${it}`))),
  } = flags;
  const cases = shape ? casesAt(shape, dtype ?? "f32", filters) : CASES;
  if (cases.length === 0) throw new InputError(`no operation takes ${dtype} at that shape`);
  let kernels = applyFilters(kernelsOf(cases), filters);
  kernels = keep(kernels, "--dtype", flags.dtype, ({ declared }) => declared.dtype);
  kernels = keep(kernels, "--group", flags.group, ({ declared }) => declared.group);
  return keep(kernels, "--kernel", flags.kernel, ({ variant }) => variant);
}

/** Throws if the device could run nothing at the user's own size. */
export function assertShapeRan({ shape }: SelectionFlags, results: readonly Result[]): void {
  if (!shape || results.length === 0 || results.some(({ status }) => status !== "bypassed")) return;
  throw new InputError(`nothing can run at --shape ${shape.join("x")}: ${results[0].reason}`);
}

/** Whether the user left the choice of cases to the command. */
export function wantsDefaults(filters: readonly string[], flags: SelectionFlags): boolean {
  return filters.length === 0 && !flags.all && !flags.group && !flags.shape;
}
