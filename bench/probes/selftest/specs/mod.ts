import type { CheckSpec } from "../check_spec.ts";
import { ATOMICS } from "./atomics.ts";
import { CROSS_LANE } from "./cross_lane.ts";
import { FLOATS } from "./floats.ts";
import { FORMATS } from "./formats.ts";
import { INTEGERS } from "./integers.ts";
import { LANGUAGE } from "./language.ts";
import { MATRIX } from "./matrix.ts";
import { MEMORY } from "./memory.ts";

/** The host's side of each check's shader, by the shader's name. */
export const SPECS: Readonly<Record<string, CheckSpec>> = {
  ...CROSS_LANE,
  ...FORMATS,
  ...FLOATS,
  ...INTEGERS,
  ...MEMORY,
  ...ATOMICS,
  ...MATRIX,
  ...LANGUAGE,
};
