import type { DType } from "../../kernels/runtime/mod.ts";
import type { Operation, StoredTypes } from "../cases/operation.ts";
import { elementStarter, type StarterElement } from "../cases/starter/element_starter.ts";
import delayed from "./starters/delayed.wgsl" with { type: "text" };
import gemm from "./starters/gemm.wgsl" with { type: "text" };
import head from "./starters/head.wgsl" with { type: "text" };
import logits from "./starters/logits.wgsl" with { type: "text" };
import mixes from "./starters/mixes.wgsl" with { type: "text" };
import post from "./starters/post.wgsl" with { type: "text" };
import newStreams from "./starters/streams.wgsl" with { type: "text" };

const COUNTS = ["stream_count", "features", "iterations", "epilogue"];
const NEXT_MIXES = mixes.replaceAll("post[", "nextPost[").replaceAll("comb[", "nextComb[");
const PRE_DELAYED = [logits, delayed, NEXT_MIXES].join("\n");

/** The post step, feeding a pre step. */
function postThen(pre: string, dtype: DType): string {
  const [stored, store] = {
    f16: ["f32(f16(mixed(i)))", "streams[i] = f16(mixed(i));"],
    bf16: [
      "bitcast<f32>(to_bf16(mixed(i)) << 16u)",
      "if i % 2u == 0u {\n      streams[i / 2u] = to_bf16(mixed(i)) | " +
      "(to_bf16(mixed(min(i + 1u, count - 1u))) << 16u);\n    }",
    ],
  }[dtype as string] ?? ["mixed(i)", "streams[i] = mixed(i);"];
  const next = pre.replaceAll("load_x(", "new_stream(");
  const streams = newStreams.replace("STORED", stored).replace("STORE", store);
  return [post.replace("fn element", "fn mixed"), streams, next].join("\n");
}

const ELEMENTS: Readonly<Record<string, (dtype: DType) => StarterElement>> = {
  "mhc-gemm": () => ({ code: gemm }),
  "mhc-head": () => ({ code: [logits, head].join("\n") }),
  "mhc-pre": () => ({ code: [logits, head, mixes].join("\n"), alsoCalls: ["write_mixes"] }),
  "mhc-post": () => ({ code: post }),
  "mhc-post-pre": (dtype) => ({
    code: postThen([logits, head, NEXT_MIXES].join("\n"), dtype),
    alsoCalls: ["write_streams", "write_mixes"],
  }),
  "mhc-pre-delayed": () => ({ code: PRE_DELAYED, alsoCalls: ["write_pre", "write_mixes"] }),
  "mhc-post-pre-delayed": (dtype) => ({
    code: postThen(PRE_DELAYED, dtype),
    alsoCalls: ["write_streams", "write_pre", "write_mixes"],
  }),
};

export function starter(this: Operation, dtype: DType, stored?: StoredTypes): string {
  return elementStarter(this, dtype, { ...ELEMENTS[this.name](dtype), counts: COUNTS }, stored);
}
