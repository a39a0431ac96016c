import { InputError } from "../../kernels/runtime/mod.ts";
import { combinations } from "../cases/combinations.ts";
import type { Point } from "../results/ids.ts";
import type { Automatic } from "./binding/settings.ts";
import { evaluate } from "../../wgsl/read/template/expression.ts";
import type { LoadedContender } from "./lineup.ts";

const MOST_LAUNCHES = 256;
const MOST_BEFORE_WHERE = 65_536;

/** A condition on the shader's own constants is left for when it has compiled. */
function mayHold(condition: string, point: Point, automatic: Automatic): boolean {
  try {
    return evaluate(condition, (name) => {
      const value = Object.hasOwn(point, name) ? point[name] : automatic.get(name);
      if (value === undefined || typeof value === "string") throw new InputError(name);
      return value;
    }).every(Boolean);
  } catch (error) {
    if (error instanceof InputError) return true;
    throw error;
  }
}

/** The combinations of a sweep that `--where` does not rule out at once. */
export function pointsOf({ sweep, where }: LoadedContender, automatic: Automatic): Point[] {
  const assertAtMost = (count: number, most: number): void => {
    if (count <= most) return;
    throw new InputError(
      `the sweep makes ${count} launches; the limit is ${most}. Use fewer values, or --where`,
    );
  };
  const count = Object.values(sweep).reduce((product, { length }) => product * length, 1);
  assertAtMost(count, where.length > 0 ? MOST_BEFORE_WHERE : MOST_LAUNCHES);
  const points = combinations(sweep)
    .filter((point) => where.every((condition) => mayHold(condition, point, automatic)));
  assertAtMost(points.length, MOST_LAUNCHES);
  return points;
}
