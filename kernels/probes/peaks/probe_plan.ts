import {
  foldGrid,
  type Gpu,
  InputError,
  type LayoutInit,
  type Operand,
  Plan,
  type PlanSpec,
  splitToFit,
  type Tunable,
  uniformWords,
  type Window,
  windowOnto,
} from "../../runtime/mod.ts";

/** A probe that reads the tensor `x`, if it has one, and writes the tensor `y`. */
interface ProbeSpec {
  /** Its name in messages. */
  label: string;
  code: string;
  x?: LayoutInit;
  y: LayoutInit;
  /** The workgroups of each entry point, in the order that they run. */
  workgroups: Readonly<Record<string, number>>;
  /** The contents of its uniforms. */
  uniforms?: Readonly<Record<string, Uint32Array>>;
  tunable?: Tunable;
}

/** A row-major i32 layout. */
export function words(...shape: number[]): LayoutInit {
  return { dtype: "i32", shape };
}

/** The bindings of operands, which a probe indexes from their starts. */
function windowsOnto(operands: readonly Operand[]): Record<string, Window> {
  return Object.fromEntries(operands.map((operand) => {
    const { window, offset } = windowOnto(operand);
    if (offset === 0) return [operand.name, window];
    throw new InputError(`${operand.name} of a probe must start at a multiple of 256 bytes`);
  }));
}

/** Plans a probe whose tensors each fit one binding. */
export function planProbe(gpu: Gpu, spec: ProbeSpec): Plan {
  const { label, code, x, y, workgroups, uniforms, tunable } = spec;
  const build: PlanSpec["build"] = (operands) => {
    // With no axis to cut along, this only refuses a tensor that passes the binding limit.
    const [whole] = splitToFit(gpu, Object.values(operands), 0);
    const dispatches = Object.entries(workgroups).map(([entryPoint, count]) => ({
      shader: { label, code, entryPoint },
      grid: [count, 1, 1] as const,
      bindings: { ...uniforms, ...windowsOnto(whole) },
    }));
    return { kernel: label, dispatches, tunable };
  };
  return new Plan(gpu, { label, inputs: x ? { x } : {}, outputs: { y }, build });
}

/**
 * Plans a probe with a workgroup for each row, whose tensors are cut into pieces that fit their
 * bindings. The uniform `params` gives the index of a piece's first word, and its count of vectors.
 */
export function planRowProbe(gpu: Gpu, { label, code, x, y }: Omit<ProbeSpec, "workgroups">): Plan {
  const build: PlanSpec["build"] = (operands) => {
    const dispatches = splitToFit(gpu, Object.values(operands), 1).map((piece) => {
      const { offset, shape: [rows, length] } = piece.at(-1)!;
      const params = uniformWords(offset - operands.y.offset, rows * length / 4);
      const bindings = { params, ...windowsOnto(piece) };
      return { shader: { label, code }, grid: foldGrid(gpu, rows), bindings };
    });
    return { kernel: label, dispatches };
  };
  return new Plan(gpu, { label, inputs: x ? { x } : {}, outputs: { y }, build });
}
