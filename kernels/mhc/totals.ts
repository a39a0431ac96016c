import { type Constants, uniformWords } from "../runtime/plan/compose.ts";
import type { Dispatch } from "../../wgsl/read/dispatch.ts";
import { type Projector, recordQuads } from "./projection.ts";
import type { TokenPiece } from "./token_pieces.ts";
import code from "./wgsl/totals.wgsl" with { type: "text" };

/** The loads that one invocation has in flight while it adds up records. */
const BATCH = 8;
const LARGEST_TEAM = 16;

/** What a second pass needs in order to add up a projection's records. */
export interface Totals {
  /** WGSL for `gather_totals`, `gather_token`, `total` and `sigmoid`. */
  readonly code: string;
  readonly constants: Constants;
  /** The most tokens that one workgroup gathers. */
  readonly tokensPerWorkgroup: number;
  readonly workgroupBytes: number;
  readonly bindings: Dispatch["bindings"];
}

/** Prepares a second pass with workgroups of `workgroupSize` over one piece's records. */
export function totalsOf(
  { projection, splits }: Projector,
  { tokens, partials }: TokenPiece<"partials">,
  workgroupSize: number,
): Totals {
  const quads = recordQuads(projection);
  const wanted = 2 ** Math.ceil(Math.log2(Math.ceil(splits / BATCH)));
  const largestTeam = Math.min(LARGEST_TEAM, Math.floor(workgroupSize / quads));
  const [team, tokenTeam] = [wanted, splits].map((it) => Math.min(it, largestTeam));
  const tokensPerWorkgroup = Math.floor(workgroupSize / (quads * team));
  return {
    code,
    constants: {
      WORKGROUP_SIZE: workgroupSize,
      OUTPUTS: projection.outputs,
      RECORD_QUADS: quads,
      TEAM: team,
      BATCH,
      LARGEST_TEAM,
      TOKEN_TEAM: tokenTeam,
      TOKEN_BATCH: Math.min(Math.ceil(splits / tokenTeam), BATCH),
      TOKENS: tokensPerWorkgroup,
    },
    tokensPerWorkgroup,
    workgroupBytes: 16 * workgroupSize,
    bindings: {
      records: uniformWords(tokens, splits, partials.start / 4),
      partials: partials.window,
    },
  };
}
