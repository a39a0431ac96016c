import type { DType } from "../../kernels/runtime/mod.ts";
import type { Options } from "../cases/operation.ts";

/** Texts by the name before their `=`. */
export type Assignments = Readonly<Record<string, string>>;

/** How a shader is expanded, bound and launched. Each field is the `try` flag of its name. */
export interface Setup {
  entry?: string;
  define?: Assignments;
  bind?: Assignments;
  set?: Assignments;
  /** The passes of one kernel share the working memory of one name. */
  scratch?: Assignments;
  workgroups?: string;
  perThread?: string;
}

/** One dispatch of one shader. */
export interface ShaderPass extends Setup {
  file: string;
}

/** The parameters to vary. */
export interface ShaderSweep {
  /** The values of overrides, fields, constants and defines. Every combination runs. */
  sweep?: Readonly<Record<string, readonly (number | string)[]>>;
  /** Conditions that a combination must meet. */
  where?: readonly string[];
}

/** One way of doing the work: a `file`, or several `passes`. */
export interface ShaderVariant extends Setup, ShaderSweep {
  /** Its variant in ids. By default `yours`, or among several, its file's stem. */
  name?: string;
  file?: string;
  passes?: readonly ShaderPass[];
}

/** What is computed, and how closely. Each field is the `try` flag of its name. */
export interface TryWork {
  /** An operation's name. */
  op?: string;
  /** The operation's options, by their camel-case names. */
  options?: Options;
  shape?: readonly (readonly number[])[];
  dtype?: DType;
  /** Files of inputs and `want.*` answers. */
  case?: readonly string[];
  /** Generated inputs, such as `{ a: "f32[M,K]" }`. */
  in?: Assignments;
  out?: Assignments;
  /** One case for each, such as `{ M: 64, K: 33 }`. */
  size?: readonly Readonly<Record<string, number>>[];
  /** A module whose function gives the answers, or a simple shader that does. */
  ref?: ShaderPass;
  range?: readonly [number, number];
  rtol?: number;
  atol?: number;
  flops?: string;
  allowVariation?: boolean;
}

/** Shaders, and the work that they are tried on. Its setup and sweep apply to all of them. */
export interface Experiment extends TryWork, Setup, ShaderSweep {
  /** Makes the ids `try/NAME/…`. */
  name?: string;
  shaders: readonly ShaderVariant[];
}
