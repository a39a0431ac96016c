import {
  byteSpan,
  type DType,
  type Gpu,
  type HostArray,
  InputError,
  type Launch,
  type LayoutInit,
  numel,
  type Plan,
  sizeOf,
  toLayout,
  UnsupportedError,
} from "../../kernels/runtime/mod.ts";

/** Seeded random values, uniform between two bounds. Integer dtypes take the floor. */
export interface RandomFill {
  /** The lower and upper bound. */
  range: readonly [number, number];
  /** Rounds values down to a multiple of this, which makes equal values common. */
  step?: number;
  /** The share of elements that are exactly zero. */
  zeros?: number;
  /** The values repeat after this many elements. */
  period?: number;
}

/** A case's input. Its values fill the whole buffer, gaps between strided elements included. */
export interface Input extends LayoutInit {
  /** Random values, by default from −1 to 1; or a function that gives the buffer's contents. */
  fill?: RandomFill | ((seed: number) => HostArray);
}

/**
 * An element passes if |got − want| ≤ atol + scaled·scale + rtol·|want| + ulps·ulp(want). Each
 * part defaults to 0.
 */
export interface Tolerance {
  atol?: number;
  /** An absolute part, as a share of the scale: the upper quartile of the nonzero |answers|. */
  scaled?: number;
  /** The most that the scaled part may come to. */
  scaledUpTo?: number;
  /** @internal Gives each row of this many answers its own scale, where that is the larger. */
  rowLength?: number;
  rtol?: number;
  /** Units in the last place of the output's dtype. */
  ulps?: number;
}

/** @internal The structs that an output's bytes hold. */
export interface StructLayout {
  /** The bytes from one to the next. */
  stride: number;
  /** Each has a name to follow the output's, and the byte offsets of its values in one struct. */
  fields: readonly { suffix: string; dtype: DType; offsets: number[]; tolerance?: Tolerance }[];
  /** Whether the answers are known to be the bytes of such structs, read in the output's dtype. */
  answersAreBits?: boolean;
}

/** A case's output. */
export interface Output extends LayoutInit {
  /** How close to the reference it must be; by default, exact. */
  tolerance?: Tolerance;
  /** @internal Makes it be compared field by field. */
  struct?: StructLayout;
}

/** A tensor on the host, in row-major order. */
export interface HostTensor {
  readonly dtype: DType;
  readonly shape: readonly number[];
  /** The elements as stored. */
  readonly data: HostArray;
  /** The elements as numbers. */
  readonly values: ArrayLike<number> & Iterable<number>;
}

export type HostTensors = Readonly<Record<string, HostTensor>>;

/** The right answer for each output, in row-major order. */
export type Answers = Readonly<Record<string, ArrayLike<number>>>;

/** An element that is outside its tolerance. */
export interface Miss {
  output: string;
  /** Its row-major index in the whole output. */
  index: number;
  got: number;
  want: number;
}

/** Makes one kernel's plan. `launch` replaces some of its launch parameters. */
export type Variant = (gpu: Gpu, launch?: Launch) => Plan;

/** A `Case` whose answers may be awaited, or missing. Without them its results are `unchecked`. */
export interface AnyCase {
  /** With the next three fields, it makes a result's id: `family/operation/dtype/name/variant`. */
  family: string;
  operation: string;
  dtype: DType;
  /** Such as `4096x4096,slope=0.1`. */
  name: string;
  /** The suite that it belongs to. */
  group?: string;
  inputs: Readonly<Record<string, Input>>;
  outputs: Readonly<Record<string, Output>>;
  /** For an output that overwrites an input, that input's name. It is restored between runs. */
  overwrites?: Readonly<Record<string, string>>;
  /** Cases with the same id, inputs and function share one call of it. */
  reference?(inputs: HostTensors, rows?: readonly number[]): Answers | Promise<Answers>;
  /** `false` skips the sanitizer for its kernels; `sample` runs some workgroups, however small the launch. */
  sanitize?: false | "sample";
  /** The `--shape` from which its operation and `options` make the same inputs and answers again. */
  madeAt?: readonly number[];
  /** Its planners fit the device's limits, so passing WebGPU's default ones is no finding. */
  adapts?: boolean;
  /** Its plans embed some input values, such as in uniforms, so they never run on other inputs. */
  fixedInputs?: boolean;
  /** Verifies only this many indices of the outputs' first dimension, its ends among them. */
  sampledRows?: number;
  /** @internal The outputs repeat after this many rows, which are all that the reference computes. */
  distinctRows?: number;
  /** @internal The same work on hard inputs, which a kernel must get right before it is timed. */
  hardCases?: readonly HardCase[];
  /** Names the kind of a miss, such as `tails`, that fails only a strict run. `true` accepts it. */
  excuse?(miss: Miss, inputs: HostTensors): string | true | undefined;
  /** `false` if an element depends on others, so that a failure quotes no input at its index. */
  elementwise?: boolean;
  /** Lets runs differ within the tolerance, as sums made with atomics do. */
  varies?: boolean;
  /** The fewest bytes that any kernel must move. By default, each tensor's once. */
  bytes?: number;
  /** The arithmetic operations that the formula counts. */
  flops?: number;
  /** The kernels, simplest first. */
  variants: Readonly<Record<string, Variant>>;
  /** The operation's options, for peers. */
  options?: Readonly<Record<string, unknown>>;
  /** What `bench --profile` runs, and whose operation `sweep` takes, when none is named. */
  showcase?: boolean;
  /** The variants that a plain `bench` runs on a GPU, and on a software renderer. */
  featured?: { gpu?: readonly string[]; software?: readonly string[] };
}

/** One piece of work: what goes in, what must come out, and the kernels that do it. */
export interface Case extends AnyCase {
  /** Computes the answers on the CPU: those of `rows` alone, in that order, if given. */
  reference(inputs: HostTensors, rows?: readonly number[]): Answers;
}

/** @internal A case on hard inputs. Its `excuse` names the inputs behind each miss. */
export interface HardCase extends AnyCase {
  /** Its inputs are finite; partly masked with −∞; wholly masked; or NaN, infinite or subnormal. */
  tier: "finite" | "masked" | "padding" | "special";
}

/** One variant of one case: the thing that is verified and timed. */
export interface Kernel {
  /** The id of its result. */
  id: string;
  declared: AnyCase;
  /** Its name among the case's variants. */
  variant: string;
  /** Replaces some of its launch parameters. If the variant refuses them, it is bypassed. */
  launch?: Launch;
}

/** The part of a result's id that a case's variants share. */
export function caseId({ family, operation, dtype, name }: AnyCase): string {
  return `${family}/${operation}/${dtype}/${name}`;
}

/** Makes a kernel's plan, with untouched scratch memory. */
export function planOf(gpu: Gpu, { declared, variant, launch }: Omit<Kernel, "id">): Plan {
  if (Object.hasOwn(declared.variants, variant)) return declared.variants[variant](gpu, launch);
  const known = Object.keys(declared.variants).join(", ");
  throw new InputError(`${caseId(declared)} has no variant "${variant}"; it has ${known}`);
}

/** As `planOf`, but a kernel that this device cannot run has no plan. */
export function planIfSupported(gpu: Gpu, kernel: Kernel): Plan | undefined {
  try {
    return planOf(gpu, kernel);
  } catch (error) {
    if (!(error instanceof UnsupportedError)) throw error;
  }
}

/** The bytes that a case declares, or else those of its tensors' distinct elements. */
export function bytesMoved({ bytes, inputs, outputs }: AnyCase): number {
  return bytes ?? [...Object.values(inputs), ...Object.values(outputs)].reduce((sum, init) => {
    const layout = toLayout(init);
    const { start, end } = byteSpan(layout);
    return sum + Math.min(numel(layout.shape) * sizeOf(layout.dtype), end - start);
  }, 0);
}
