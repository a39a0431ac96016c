import { Command } from "commander";
import { OPERATIONS } from "../../bench/families.ts";
import { findOperation } from "../../bench/cases/options.ts";
import { experimentJobs } from "../../bench/try/jobs.ts";
import type { Files } from "../../bench/try/files.ts";
import { listKernels, type LoadedExperiment, loadExperiments } from "../../bench/try/load.ts";
import type { Suite } from "../../bench/try/suite/suite.ts";
import { storedTypesOf } from "../../bench/try/work/operation_tasks.ts";
import { InputError } from "../../kernels/runtime/mod.ts";
import { assertDistinct } from "../files.ts";
import { measure } from "../measure.ts";
import { listJobs } from "../output/lists.ts";
import { print } from "../output/terminal.ts";
import { STDIN } from "../read_file.ts";
import { diskFiles } from "../try/disk_files.ts";
import { addTryFlags, experimentOf, type TryFlags } from "../try/flags.ts";
import { isSuite, prepareSave, readSuite } from "../try/suite_files.ts";
import { summaryOf, warningsOf } from "../try/summary.ts";
import { saves } from "../try/watch.ts";

const EXAMPLES = `
Expressions have + - * / // % ** << >> & | == != < <= > >= && || !, and ceil, floor, round, cdiv,
min, max, clamp, abs, sqrt, pow and log2. They see numel, the sizes, the operation's options, the
shader's constants and defines, and x.shape[i], x.strides[i], x.numel, x.bytes and x.rank.

Examples:
  kgauge try --init --op matmul > naive.wgsl
  kgauge try naive.wgsl tiled.wgsl --op matmul --workgroups tiled:N/16,M/16
  kgauge try tiled.wgsl --op matmul --workgroups N/TILE,M/TILE --sweep TILE=8,16 --save suite.toml
  kgauge try relu.wgsl --op relu --shape 4096 --bind data=x,y --per-thread 4
  kgauge try scale.wgsl --in 'x=f32[N]' --out 'y=f32[N]' --size N=1000 --ref scale.ts
  kgauge try softmax.wgsl --case softmax.safetensors --set 'cols=x.shape[1]' --workgroups 'x.shape[0]'
  kgauge try suite.toml matmul -o run.json`;

function operationFlag(flag: string, { op }: TryFlags): string {
  if (op !== undefined) return op;
  throw new InputError(`${flag} needs --op NAME, such as --op gelu`);
}

function printStarter([path]: string[], flags: TryFlags): void {
  const operation = findOperation(OPERATIONS, operationFlag("--init", flags));
  if (path !== undefined || flags.output) {
    throw new InputError(`--init prints the shader; save it with > ${path ?? flags.output}`);
  }
  const types = storedTypesOf(operation, { in: flags.in, out: flags.out });
  print(operation.starter(flags.dtype ?? "f32", types));
}

async function listCases(flags: TryFlags): Promise<void> {
  operationFlag("--list", flags);
  print(listJobs(await listKernels(experimentOf([], flags), diskFiles()), flags.json));
}

/** Reads a suite, or the one experiment that the flags describe. Flags win over a suite's options. */
async function load(
  paths: string[],
  flags: TryFlags,
  files: Files,
): Promise<Suite & { loaded: LoadedExperiment[] }> {
  const { experiments, options } = isSuite(paths[0])
    ? await readSuite(paths[0], files, flags)
    : { experiments: [experimentOf(paths, flags)], options: {} };
  const { seed, strict, sanitize, warm, timingRepeats: repeats } = flags;
  const given = Object.entries({ seed, strict, sanitize, warm, repeats })
    .filter(([, value]) => value !== undefined);
  const loaded = await loadExperiments(experiments, files);
  return { experiments, loaded, options: { ...options, ...Object.fromEntries(given) } };
}

async function tryShaders(paths: string[], flags: TryFlags): Promise<void> {
  if (flags.init) return printStarter(paths, flags);
  if (flags.list) return await listCases(flags);
  if (paths.length === 0) {
    throw new InputError("name a WGSL file, - for stdin, or a suite; --init prints a shader");
  }
  if (paths.slice(1).some(isSuite)) throw new InputError("a suite comes first, and alone");
  if (paths.includes("-") && (flags.watch || flags.save !== undefined)) {
    throw new InputError(`${flags.watch ? "--watch" : "--save"} needs a file, not stdin`);
  }
  if (flags.print && (flags.on?.length ?? 1) > 1) {
    throw new InputError("--print shows the CPU's values, so give it one runtime");
  }
  await assertDistinct([flags.output, flags.save]);
  const reads: string[] = [];
  const typed = paths.map((path) => path === "-" ? STDIN : path);
  let files: Files & Disposable | undefined;
  const loadAfresh = (): ReturnType<typeof load> => {
    files?.[Symbol.dispose]();
    return load(typed, flags, files = diskFiles(reads, { typed, followsImports: flags.watch }));
  };
  const first = await loadAfresh();
  let save = flags.save === undefined ? undefined : await prepareSave(flags.save, first, reads);
  const { options } = first;
  const filters = isSuite(paths[0]) ? paths.slice(1) : [];
  await measure({
    command: "try",
    flags,
    reads,
    runner: {
      ...options,
      print: flags.print,
      topNote: options.sanitize !== "off",
      thorough: true,
      endToEnd: flags.verbose ?? false,
    },
    async jobs(gpu) {
      const { loaded } = flags.watch ? await loadAfresh() : first;
      const brief = options.repeats === undefined ? flags.watch : false;
      return await experimentJobs(gpu, loaded, { seed: options.seed, filters, brief });
    },
    view: (run) => summaryOf(run, flags),
    warnings: ({ results }) => warningsOf(results, flags),
    rounds: flags.watch ? saves(reads) : undefined,
    // A reference or a second runtime can refuse the command long after it has begun.
    async afterRound() {
      await save?.();
      save = undefined;
    },
  });
}

/** `kgauge try`. */
export function createCommand(): Command {
  const command = new Command("try").description("sanitize, check and time your own shaders")
    .argument("[file...]", "WGSL shaders to race, or - for stdin; or a .toml suite, then filters");
  return addTryFlags(command).addHelpText("after", EXAMPLES).action(tryShaders);
}
