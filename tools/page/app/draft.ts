import * as v from "valibot";
import { type DType, DTYPES } from "../../../kernels/runtime/tensor/dtype.ts";

/** The operation of a shader that matches no built-in one. Its author describes it in a form. */
export const OWN = "own";

/** The workbench's shader and settings. An empty setting leaves the choice to kgauge. */
export interface Draft {
  op: string;
  dtype: DType;
  code: string;
  /** For `OWN`, sizes such as `N=1000; N=33`. */
  shape: string;
  workgroups: string;
  perThread: string;
  /** For `OWN`, what was typed in the form, by the field's name. */
  fields?: Record<string, string>;
  /** Whether its JavaScript reference came from a link, and so is someone else's code. */
  isForeign?: boolean;
}

/** The shape of a draft, for one from a link or from storage. */
export const DRAFT: v.GenericSchema<Draft> = v.object({
  op: v.string(),
  dtype: v.picklist(DTYPES),
  code: v.string(),
  shape: v.string(),
  workgroups: v.string(),
  perThread: v.string(),
  fields: v.optional(v.record(v.string(), v.string())),
  isForeign: v.optional(v.boolean()),
});
