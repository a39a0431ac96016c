/** Tint is the judge of what Chrome refuses, so random shaders must get its verdict. */

import assert from "node:assert/strict";
import { uniformityFailures } from "../../wgsl/check/uniformity/analysis.ts";
import { parse } from "../../wgsl/read/syntax/parse.ts";
import { seededRandom } from "../../wgsl/run/sampling.ts";
import { openDawnGpu } from "./dawn.ts";

const COUNT = 2000;

function randomShader(seed: number, collective: string) {
  const random = seededRandom(seed);
  const any = (...choices: (string | (() => string))[]) => {
    const choice = choices[Math.floor(random() * choices.length)];
    return typeof choice === "string" ? choice : choice();
  };
  let mayCall = false;
  const place = () => any("a", "b", "v.x", "v[a % 2]", "*p");
  const value = (): string =>
    any(
      ...["1u", "first", "read[a]", "arrayLength(&both)", place, place, place],
      () =>
        any(
          "second",
          "second",
          "both[0]",
          "own",
          "atomicLoad(&count)",
          "workgroupUniformLoad(&t[b])",
        ),
      () => `(${value()} + ${value()})`,
      () => mayCall ? `helper(${value()}, ${value()}, &${any("a", "b")})` : "b",
      () =>
        collective.includes("subgroup")
          ? any(`subgroupMax(${value()})`, `subgroupInclusiveAdd(a)`)
          : "a",
    );
  const test = (): string =>
    any(() => `${value()} > 1`, () => `${value()} > 1`, () => `(${value()} > 1 && ${test()})`);
  const block = (depth: number, jumps: string[]): string => {
    const inLoop = [...jumps, "break;", "continue;"];
    const statement = () =>
      any(
        () => `${place()} ${any("=", "=", "+=")} ${value()};`,
        () => `v = vec2(${value()});`,
        collective,
        () =>
          jumps.length > 0
            ? any(
              `if ${test()} { ${any(...jumps)} }`,
              `if ${test()} { ${any(...jumps)} }`,
              any(...jumps),
            )
            : "",
        ...depth === 0 ? [] : [
          () => `if ${test()} ${block(depth - 1, jumps)} else ${block(depth - 1, jumps)}`,
          () => `switch ${value()} { case 1 ${block(depth - 1, [...jumps, "break;"])} default {} }`,
          () =>
            any(
              () => `for (; ${test()}; a++) ${block(depth - 1, inLoop)}`,
              () =>
                `loop { ${block(depth - 1, inLoop)} continuing { ${
                  block(0, [])
                } break if ${test()}; } }`,
            ),
        ],
      );
    return `{ ${statement()}\n${statement()} }`;
  };
  const locals = "var a = 0u; var b = first; var v = vec2u();";
  const helper = `${locals} ${block(1, ["return a;"])} return ${value()};`;
  mayCall = true;
  return `enable subgroups; diagnostic(off, chromium.unreachable_code);
    @group(0) @binding(0) var<storage> read: array<u32>;
    @group(0) @binding(1) var<storage, read_write> both: array<u32>;
    var<workgroup> t: array<u32, 2>; var<workgroup> count: atomic<u32>; var<private> own: u32;
    fn helper(first: u32, second: u32, p: ptr<function, u32>) -> u32 { ${helper} }
    @compute @workgroup_size(4)
    fn main(@builtin(subgroup_size) first: u32, @builtin(local_invocation_index) second: u32) {
      ${locals} let p = &b; ${block(2, ["return;"])} ${collective}
    }`;
}

Deno.test("the uniformity analysis gives Tint's verdicts", async () => {
  using gpu = await openDawnGpu("null");
  const counts = { accepted: 0, refused: 0, invalid: 0 };
  const disagreements = [];
  for (let seed = 1; seed <= COUNT; seed++) {
    const code = randomShader(
      seed,
      seed % 3 ? "workgroupBarrier();" : "_ = subgroupShuffleXor(1, a);",
    );
    gpu.device.pushErrorScope("validation");
    gpu.device.createShaderModule({ code });
    const message = (await gpu.device.popErrorScope())?.message;
    const verdict = !message
      ? "accepted"
      : /uniform/.test(message.split("\n")[0])
      ? "refused"
      : "invalid";
    counts[verdict]++;
    const failures = (["workgroup", "subgroup"] as const).flatMap((it) =>
      uniformityFailures(parse(code), it)
    );
    if (verdict !== "invalid" && failures.length > 0 !== (verdict === "refused")) {
      disagreements.push(`${code}\n${message ?? JSON.stringify(failures[0].source)}`);
    }
  }
  assert.ok(Math.min(counts.accepted, counts.refused) > COUNT / 5, JSON.stringify(counts));
  assert.equal(
    disagreements.length,
    0,
    `${disagreements.length} ${JSON.stringify(counts)}\n${
      disagreements.sort((a, b) => a.length - b.length).slice(0, 3).join("\n\n")
    }`,
  );
});
