import {
  assertDType,
  assertOneOf,
  byteSpan,
  expectLayout,
  formatList,
  type Gpu,
  InputError,
  type LayoutInit,
  type Operand,
  type Plan,
  type Program,
  scratchOperand,
  toLayout,
  UnsupportedError,
} from "../runtime/mod.ts";
import { chooseAttentionKernel } from "./attention_kernels.ts";
import { layerDispatch } from "./dispatch.ts";
import { LAYER_DTYPES, type LayerKernel, layerPlan, mostIterations } from "./layer_plan.ts";
import { fits, type Interval, intervals, type Matrix, part, pieceSize } from "./pieces.ts";
import { mergeDispatch, spanOf } from "./splits.ts";

/** Which keys a query sees. */
export interface AttentionSettings {
  /**
   * With `true`, query t sees the keys from 0 to t. With `"end"`, the T queries are the last of a
   * cache of S keys, so query t sees those from 0 to t + S − T. By default it sees all.
   */
  causal?: boolean | "end";
}

/** Attention, before any tensor exists. */
export interface AttentionDescriptor extends AttentionSettings, LayerKernel {
  /** […, H, T, D], in f32, f16 or bf16. */
  q: LayoutInit;
  /** […, Hk, S, D], where Hk divides H. Neighbouring heads of q share a head of k. */
  k: LayoutInit;
  /** Of k's shape. */
  v: LayoutInit;
  /** Of q's shape. By default row-major, in q's dtype. */
  y?: LayoutInit;
}

function attentionProgram(
  gpu: Gpu,
  matrices: Readonly<Record<string, Matrix>>,
  settings: AttentionDescriptor,
): Program {
  const { q, k, v, y } = matrices;
  const [[heads, queries, depth], [keyHeads, keys]] = [q.shape, k.shape];
  const sharing = heads / keyHeads;
  // Query t sees the keys before t + `ahead`.
  const ahead = { true: 1, end: keys - queries + 1, false: keys }[`${settings.causal ?? false}`];
  const kernel = chooseAttentionKernel(gpu, matrices, settings);
  const { shader, rows, spans = 1, iterations = 1, tunable } = kernel;
  if (
    iterations > mostIterations(gpu) || !Object.values(matrices).every((it) => fits(gpu, it, 1, 1))
  ) {
    throw new UnsupportedError(`heads of ${depth} values are too long for ${shader.label} here`);
  }
  const blocks = keyHeads * Math.ceil(queries * sharing / rows);
  const splitGroups = Math.max(1, Math.floor((tunable?.launch.workgroups ?? 1) / blocks));
  const span = spanOf(gpu, keys, splitGroups * spans, kernel);
  const scale = Math.LOG2E / Math.sqrt(depth);

  const most = gpu.limits.workgroupsPerDimension;
  const keysFit = (h: number, s: number): boolean => fits(gpu, k, h, s) && fits(gpu, v, h, s);
  const length = pieceSize(Math.min(keys, most * span), 1, (s) => keysFit(1, s));
  const runs = intervals(keys, length);
  const counts = runs.map(([start, end]) => Math.ceil((end - start) / span));
  const splits = counts.reduce((sum, count) => sum + count);
  const scratchOf = (name: string, h: number, t: number): Operand =>
    scratchOperand(name, { dtype: "f32", shape: [splits * h, t, name === "partials" ? depth : 4] });
  const scratchNames = splits > 1 ? ["partials", "measures"] : [];
  const allFit = (h: number, t: number): boolean =>
    fits(gpu, q, h, t) && fits(gpu, y, h, t) && keysFit(Math.ceil(h / sharing), length) &&
    t * Math.min(h, sharing) <= most * rows && h <= most * sharing &&
    scratchNames.every((name) => fits(gpu, scratchOf(name, h, t)));
  const height = pieceSize(queries, 1, (t) => allFit(1, t));
  // A piece has all the heads that share a key head, or else only one.
  const width = allFit(sharing, height) ? pieceSize(heads, sharing, (h) => allFit(h, height)) : 1;

  const pieces = intervals(heads, width).flatMap((h) =>
    intervals(queries, height).map((t): [Interval, Interval] => [h, t])
  );
  const dispatches = pieces.flatMap(([h, t]) => {
    const target = part(y, h, t);
    const [headCount, queryCount] = target.shape;
    const shared: Interval = [Math.floor(h[0] / sharing), Math.ceil(h[1] / sharing)];
    const params = { heads: headCount, sharing: Math.min(headCount, sharing), span };
    const [partials = target, measures] = scratchNames
      .map((name) => scratchOf(name, headCount, queryCount));
    let written = 0;
    const attending = runs.map((s, index) => {
      const planes: Interval = [written, written += counts[index] * headCount];
      const relative = Math.min(Math.max(ahead + t[0] - s[0], -queryCount), s[1] - s[0]);
      return layerDispatch(
        gpu,
        { ...shader, switches: { ...shader.switches, SPLIT: splits > 1 } },
        {
          grid: [
            shared[1] - shared[0],
            Math.ceil(queryCount * params.sharing / rows),
            Math.ceil(counts[index] / spans),
          ],
          inputs: { q: part(q, h, t), k: part(k, shared, s), v: part(v, shared, s) },
          outputs: {
            y: part(partials, planes),
            ...measures && { measures: part(measures, planes) },
          },
          params: { ...params, ahead: relative, scale: { f32: scale } },
        },
      );
    });
    return measures
      ? [...attending, mergeDispatch(gpu, partials, target, { measures, scale })]
      : attending;
  });
  const scratch = scratchNames.map((name) => [name, byteSpan(scratchOf(name, width, height)).end]);
  return { kernel: kernel.name, dispatches, scratch: Object.fromEntries(scratch), tunable };
}

/** Plans y = softmax(q·kᵀ / √D)·v. */
export function planAttention(gpu: Gpu, descriptor: AttentionDescriptor): Plan {
  const { causal = false, variant, launch } = descriptor;
  assertOneOf("causal", causal, [false, true, "end"]);
  const [q, given, values] = (["q", "k", "v"] as const).map((it) => toLayout(descriptor[it], it));
  if (q.shape.length < 3) {
    throw new InputError(`q of attention must be […, H, T, D], but is ${formatList(q.shape)}`);
  }
  const [heads, queries, depth] = q.shape.slice(-3);
  const [keyHeads = heads, keys = 0] = [given.shape.at(-3), given.shape.at(-2)];
  const k = expectLayout("k", given, given.dtype, [...q.shape.slice(0, -3), keyHeads, keys, depth]);
  const v = expectLayout("v", values, values.dtype, k.shape);
  const y = expectLayout("y", descriptor.y, descriptor.y?.dtype ?? q.dtype, q.shape);
  for (const [name, { dtype }] of Object.entries({ q, k, v, y })) {
    assertDType(`${name} of attention`, dtype, LAYER_DTYPES);
  }
  if (heads > 0 && heads % keyHeads !== 0) {
    throw new InputError(`q's ${heads} heads must be a multiple of k's ${keyHeads}`);
  }
  if (causal === "end" && queries > keys) {
    throw new InputError(`${queries} queries cannot be the end of a cache of ${keys} keys`);
  }
  return layerPlan(gpu, {
    label: "attention",
    variant,
    launch,
    inputs: { q, k, v },
    y,
    rank: 3,
    build: (matrices) => attentionProgram(gpu, matrices, descriptor),
  });
}
