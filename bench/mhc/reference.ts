import { fromNumbers, numel, toNumbers } from "../../kernels/runtime/mod.ts";
import * as reference from "../../references/mhc.ts";
import { MHC_TENSORS } from "../../kernels/mhc/plans.ts";
import type { Answers, HostTensor, HostTensors } from "../cases/case.ts";
import type { Operation, Options } from "../cases/operation.ts";

type MhcReference = Operation["reference"];

/** Gives a tensor's values for one token. */
type TokenReader = (tensor: HostTensor) => Float64Array;

/** Joins the answers of each token, or of the tokens under `rows` of the first dimension. */
function overTokens(
  leading: readonly number[],
  rows: readonly number[] | undefined,
  outputs: readonly string[],
  evaluate: (of: TokenReader) => Answers,
): Answers {
  const [count, perRow] = [numel(leading), numel(leading.slice(1))];
  const tokens =
    rows?.flatMap((row) => Array.from({ length: perRow }, (_, i) => row * perRow + i)) ??
      Array.from({ length: count }, (_, token) => token);
  const joined: Record<string, Float64Array> = {};
  tokens.forEach((token, index) => {
    const answers = evaluate(({ data, dtype }) => {
      const length = data.length / count;
      return new Float64Array(
        toNumbers(data.subarray(token * length, (token + 1) * length), dtype),
      );
    });
    for (const name of outputs) {
      joined[name] ??= new Float64Array(tokens.length * answers[name].length);
      joined[name].set(answers[name], index * answers[name].length);
    }
  });
  return Object.fromEntries(outputs.map((name) => [name, joined[name] ?? []]));
}

function weightsOf({ fn, base, scale }: HostTensors): reference.GateWeights {
  const widen = ({ values }: HostTensor): Float64Array => new Float64Array(values);
  return { fn: widen(fn), base: widen(base), scale: widen(scale) };
}

function settingsOf({ iterations, eps, normEps }: Options): reference.GateConstants {
  return { iterations: Number(iterations), eps: Number(eps), normEps: Number(normEps) };
}

export const gemmReference: MhcReference = ({ x, phi }, { epilogue, r, alpha, bias }, rows) => {
  const weights = new Float64Array(phi.values);
  const coefficients = { r: Number(r), alpha: alpha as number[], bias: Number(bias) };
  return overTokens(x.shape.slice(0, 1), rows, ["y"], (of) => {
    const sums = reference.gemm(of(x), weights);
    return { y: epilogue === "sigmoid" ? reference.sigmoidEpilogue(sums, coefficients) : sums };
  });
};

export const preReference: MhcReference = (inputs, options, rows) => {
  const [{ x }, weights] = [inputs, weightsOf(inputs)];
  return overTokens(
    x.shape.slice(0, -2),
    rows,
    ["y", "post", "comb"],
    (of) => reference.pre(of(x), x.shape.at(-2)!, weights, settingsOf(options)),
  );
};

export const headReference: MhcReference = (inputs, options, rows) => {
  const [{ x }, weights] = [inputs, weightsOf(inputs)];
  return overTokens(x.shape.slice(0, -2), rows, ["y"], (of) => ({
    y: reference.head(of(x), x.shape.at(-2)!, weights, settingsOf(options)),
  }));
};

export const postReference: MhcReference = ({ x, f, post, comb }, _options, rows) =>
  overTokens(x.shape.slice(0, -2), rows, ["y"], (of) => ({
    y: reference.post(of(x), of(f), of(post), of(comb)),
  }));

export const preDelayedReference: MhcReference = (inputs, options, rows) => {
  const [{ x, pre }, weights] = [inputs, weightsOf(inputs)];
  const gain = new Float64Array(inputs.gain.values);
  return overTokens(
    x.shape.slice(0, -2),
    rows,
    MHC_TENSORS["mhc-pre-delayed"].outputs,
    (of) => reference.preDelayed(of(x), of(pre), gain, weights, settingsOf(options)),
  );
};

/** A token's new streams, and the same as they are stored, which is what the next step sees. */
function newStreams({ x, f, post, comb }: HostTensors, of: TokenReader): Float64Array[] {
  const streams = reference.post(of(x), of(f), of(post), of(comb));
  return [streams, new Float64Array(toNumbers(fromNumbers(streams, x.dtype), x.dtype))];
}

export const postPreReference: MhcReference = (inputs, options, rows) => {
  const [{ x }, weights] = [inputs, weightsOf(inputs)];
  return overTokens(x.shape.slice(0, -2), rows, MHC_TENSORS["mhc-post-pre"].outputs, (of) => {
    const [streams, stored] = newStreams(inputs, of);
    const next = reference.pre(stored, x.shape.at(-2)!, weights, settingsOf(options));
    return { streams, y: next.y, nextPost: next.post, nextComb: next.comb };
  });
};

export const postPreDelayedReference: MhcReference = (inputs, options, rows) => {
  const [{ x, pre }, weights] = [inputs, weightsOf(inputs)];
  const gain = new Float64Array(inputs.gain.values);
  const { outputs } = MHC_TENSORS["mhc-post-pre-delayed"];
  return overTokens(x.shape.slice(0, -2), rows, outputs, (of) => {
    const [streams, stored] = newStreams(inputs, of);
    return {
      streams,
      ...reference.preDelayed(stored, of(pre), gain, weights, settingsOf(options)),
    };
  });
};
