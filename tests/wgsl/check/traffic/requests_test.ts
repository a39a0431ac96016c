import assert from "node:assert/strict";
import { seededRandom } from "../../../../wgsl/run/sampling.ts";
import { run } from "../../support.ts";

/** A lane's state. `path` has the calls and the iterations that it is in. */
type Lane = { l: number; path: number[]; touch(path: number[], line: number, index: number): void };
type Jump = "break" | "continue" | "return" | void;
type Step = (lane: Lane, i: number) => Jump;

/** A random program, as lines of WGSL and as a function that does the same for one lane. */
function randomProgram(random: () => number) {
  const lines: string[] = [];
  const below = (count: number) => Math.floor(random() * count);
  const expression = (modulus: number) => {
    const [a, b, shift] = [below(40), below(5), below(4)];
    return {
      text: `(((l * ${a} + i * ${b}) >> ${shift}) % ${modulus})`,
      of: (l: number, i: number) => ((l * a + i * b) >> shift) % modulus,
    };
  };
  const helpers: Step[] = [];
  const block = (depth: number, isInLoop: boolean): Step => {
    const steps = Array.from({ length: 1 + below(3) }, () => statement(depth, isInLoop));
    return (lane, i) => {
      for (const step of steps) {
        const jump = step(lane, i);
        if (jump) return jump;
      }
    };
  };
  const statement = (depth: number, isInLoop: boolean): Step => {
    const [kind, test, index] = [below(depth > 0 ? 8 : 5), expression(3), expression(256)];
    if (kind === 2 && helpers.length > 0) {
      const callee = below(helpers.length);
      const line = lines.push(`f${callee}(l, i);`);
      return (lane, i) => void helpers[callee]({ ...lane, path: [...lane.path, line] }, i);
    }
    if (kind === 3) {
      const jump = (["return", "break", "continue"] as const)[isInLoop ? below(3) : 0];
      lines.push(`if ${test.text} == 0 { ${jump}; }`);
      return ({ l }, i) => test.of(l, i) === 0 ? jump : undefined;
    }
    if (kind === 4) {
      const line = lines.push(`sum += f32(${test.text} > 0 && x[${index.text}] > 0);`);
      return ({ l, touch, path }, i) => {
        if (test.of(l, i) > 0) touch(path, line, index.of(l, i));
      };
    }
    if (kind === 5) {
      lines.push(`{ let n = ${test.text}; for (var i = 0u; i <= n; i++) {`);
      const body = block(depth - 1, true);
      lines.push("} }");
      return (lane, outer) => {
        for (let i = 0; i <= test.of(lane.l, outer); i++) {
          const jump = body({ ...lane, path: [...lane.path, i] }, i);
          if (jump === "return") return jump;
          if (jump === "break") break;
        }
      };
    }
    if (kind > 5) {
      const isSwitch = kind === 7;
      lines.push(isSwitch ? `switch ${test.text} { case 0 {` : `if ${test.text} == 0 {`);
      const first = block(depth - 1, isInLoop);
      lines.push(isSwitch ? "} default {" : "} else {");
      const second = block(depth - 1, isInLoop);
      lines.push(isSwitch ? "} }" : "}");
      return (lane, i) => {
        const jump = (test.of(lane.l, i) === 0 ? first : second)(lane, i);
        return isSwitch && jump === "break" ? undefined : jump;
      };
    }
    const line = lines.push(`sum += x[${index.text}];`);
    return ({ l, touch, path }, i) => touch(path, line, index.of(l, i));
  };
  for (const name of ["f0", "f1", "f2"]) {
    lines.push(`fn ${name}(l: u32, i: u32) {`);
    helpers.push(block(2, false));
    lines.push("}");
  }
  return { lines, main: helpers[2] };
}

Deno.test("lanes share a request when they are in the same calls and iterations", () => {
  const random = seededRandom(1);
  let requestCount = 0;
  for (let round = 0; round < 60; round++) {
    const { lines, main } = randomProgram(random);
    const subgroupSize = [8, 32, 64][round % 3];
    const requests = new Map<string, { line: number; indices: number[] }>();
    for (let l = 0; l < 40; l++) {
      const touch = (path: number[], line: number, index: number) => {
        const key = [Math.floor(l / subgroupSize), ...path, line].join();
        requests.set(key, { line, indices: [...requests.get(key)?.indices ?? [], index] });
      };
      for (const i of [0, 1]) main({ l, path: [i], touch }, i);
    }
    const wanted = new Map<number, number[]>();
    for (const { line, indices } of requests.values()) {
      const cost = [
        1,
        new Set(indices.map((it) => it >> 3)).size,
        (new Set(indices).size + 7) >> 3,
      ];
      wanted.set(line, cost.map((it, i) => it + (wanted.get(line)?.[i] ?? 0)));
    }
    // The executor suspends invocations at these, which must change nothing.
    const wait = ["", "workgroupBarrier();", "sum = subgroupAdd(sum);", ""][round % 4];
    const { accesses } = run(`for (var i = 0u; i < 2; i++) { f2(l, i); ${wait} }`, {
      before: ["var<private> sum: f32;", ...lines].join("\n"),
      ...{ size: 40, length: 256, subgroupSize, explain: true },
    });
    const got = accesses!.filter(({ requests }) => requests > 0)
      .map((it) => [it.line - 4, [it.requests, it.transactions, it.ideal]] as const);
    assert.deepEqual(new Map(got), wanted, lines.join("\n"));
    requestCount += requests.size;
  }
  assert.ok(requestCount > 1000);
});

Deno.test("lanes stay together through a barrier within a call, and a wait on an atomic", () => {
  const before = `var<workgroup> n: atomic<u32>;
    fn wait(l: u32) -> f32 { workgroupBarrier(); if l % 2 == 0 { return 0; } return x[l]; }`;
  const body = "var a = wait(l); for (var i = 0u; i < 600; i++) { atomicAdd(&n, 1); } y[l] = a;";
  const { accesses } = run(body, { before, size: 64, length: 64, explain: true });
  assert.deepEqual(accesses!.map((it) => [it.variable, it.requests, it.transactions]), [
    ["n", 1200, 64 * 600],
    ["y", 2, 8],
    ["x", 2, 8],
  ]);
});
