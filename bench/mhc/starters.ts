import type { DType } from "../../kernels/runtime/mod.ts";
import type { Operation } from "../cases/operation.ts";
import { type Element, elementStarter } from "../cases/starter/element_starter.ts";
import gemm from "./starters/gemm.wgsl" with { type: "text" };
import head from "./starters/head.wgsl" with { type: "text" };
import mixes from "./starters/mixes.wgsl" with { type: "text" };
import post from "./starters/post.wgsl" with { type: "text" };
import newStreams from "./starters/streams.wgsl" with { type: "text" };

const COUNTS = ["stream_count", "features", "iterations", "epilogue"];
const PRE = `${head}\n${mixes}`;

/** The post step, feeding the pre step. */
function postThenPre(dtype: DType): string {
  const [stored, store] = {
    f16: ["f32(f16(mixed(i)))", "streams[i] = f16(mixed(i));"],
    bf16: [
      "bitcast<f32>(to_bf16(mixed(i)) << 16u)",
      "if i % 2u == 0u {\n      streams[i / 2u] = to_bf16(mixed(i)) | " +
      "(to_bf16(mixed(min(i + 1u, count - 1u))) << 16u);\n    }",
    ],
  }[dtype as string] ?? ["mixed(i)", "streams[i] = mixed(i);"];
  const pre = PRE.replaceAll("load_x(", "new_stream(")
    .replaceAll("post[", "nextPost[").replaceAll("comb[", "nextComb[");
  const streams = newStreams.replace("STORED", stored).replace("STORE", store);
  return [post.replace("fn element", "fn mixed"), streams, pre].join("\n");
}

const ELEMENTS: Readonly<Record<string, (dtype: DType) => Element>> = {
  "mhc-gemm": () => ({ code: gemm }),
  "mhc-head": () => ({ code: head }),
  "mhc-pre": () => ({ code: PRE, alsoCalls: ["write_mixes"] }),
  "mhc-post": () => ({ code: post }),
  "mhc-post-pre": (dtype) => ({
    code: postThenPre(dtype),
    alsoCalls: ["write_streams", "write_mixes"],
  }),
};

export function starter(this: Operation, dtype: DType): string {
  return elementStarter(this, dtype, { ...ELEMENTS[this.name](dtype), counts: COUNTS });
}
