import { seededRandom } from "../../wgsl/run/sampling.ts";

export const INVOCATIONS = 8;
export const WORDS_EACH = 24;

/**
 * A seeded shader that has one right answer, to the bit: it has no race, stays in bounds, and keeps
 * its floats exact. It avoids known faults of Deno's compiler: a `var` in a loop with no initial
 * value, `%` of a negative number, calls that change what the same expression reads, and a
 * pointer to part of a variable as an argument.
 */
export function randomProgram(seed: number) {
  const random = seededRandom(seed);
  const below = (count: number) => Math.floor(random() * count);
  const one = (...choices: string[]) => choices[below(choices.length)];
  const any = (...choices: (() => string)[]) => choices[below(choices.length)]();
  let names: string[] = [];
  let functions = 0;
  let serial = 0;

  const place = (d: number) =>
    any(
      () => one("a", "b", "own", "r.n", "v.x", "v.w", "r.pair.y"),
      () => `list[${word(d)} % 5u]`,
      () => `v[${word(d)} & 3u]`,
      () => `r.grid[${word(d)} & 1u][${word(d)} % 3u]`,
    );
  const word = (depth: number): string => {
    const d = depth - 1;
    if (d < 0) return one("a", "b", "own", "r.n", "v.y", ...names);
    const w = () => word(d);
    return any(
      () => place(d),
      () => `(${w()} ${one("+", "-", "*", "&", "|", "^")} ${w()})`,
      () =>
        `(${w()} ${one("+", "*", "/", "%", "^")} ${one("3", "7u", "0x80000001", "4294967295u")})`,
      () => `(${w()} ${one("/", "%")} (${w()} & 15u))`,
      () => `(${w()} ${one("<<", ">>")} ${w()})`,
      () =>
        `${
          one(
            "~",
            "countOneBits",
            "reverseBits",
            "firstLeadingBit",
            "firstTrailingBit",
            "countLeadingZeros",
            "countTrailingZeros",
          )
        }(${w()})`,
      () => `${one("min", "max", "dot4U8Packed")}(${w()}, ${w()})`,
      () => `extractBits(${w()}, ${w()} % 40u, ${w()} % 40u)`,
      () => `insertBits(${w()}, ${w()}, ${w()} % 40u, ${w()} % 40u)`,
      () => `select(${w()}, ${w()}, ${truth(d)})`,
      () => `${one("u32", "bitcast<u32>")}(${signed(d)})`,
      () => `u32(${truth(d)})`,
      () => `dot(${vector(d)}, ${vector(d)})`,
      () => `${one("pack4xU8", "pack4xU8Clamp")}(${vector(d)})`,
      () => `x[${w()} % arrayLength(&x)]`,
      () => `TABLE[${w()} % 3u]`,
      () => functions > 0 ? `f${below(functions)}(${w()}, ${vector(d)})` : w(),
    );
  };
  const signed = (depth: number): string => {
    const d = depth - 1;
    if (d < 0) return `i32(${word(0)})`;
    return any(
      () => `bitcast<i32>(${word(d)})`,
      () => `(${signed(d)} ${one("+", "-", "*", "/", "&")} ${signed(d)})`,
      () => `(${signed(d)} >> ${word(d)})`,
      () => `${one("-", "abs", "sign", "firstLeadingBit")}(${signed(d)})`,
      () => `${one("min", "max")}(${signed(d)}, ${signed(d)})`,
      () => `extractBits(${signed(d)}, ${word(d)} & 31u, ${word(d)} & 31u)`,
      () => `dot4I8Packed(${word(d)}, ${word(d)})`,
      () =>
        `i32(${one("floor", "ceil", "round", "trunc", "")}(${real(d)} ${one("+", "-", "*")} ${
          real(d)
        }))`,
    );
  };
  const real = (d: number) => `(f32(${word(d)} & 255u) / 4 - 32)`;
  const vector = (depth: number): string => {
    const d = depth - 1;
    if (d < 0) return one("v", "v.wzyx", "r.pair.xyyx");
    return any(
      () => `vec4(${word(d)}, ${vector(d)}.zx, ${word(d)})`,
      () => `(${vector(d)} ${one("+", "*", "-")} ${any(() => word(d), () => vector(d))})`,
      () => `select(${vector(d)}, ${vector(d)}, ${vector(d)} < ${vector(d)})`,
      () => `unpack4xU8(${word(d)})`,
    );
  };
  const truth = (depth: number): string => {
    const d = Math.max(depth - 1, 0);
    const compare = one("<", "<=", ">", ">=", "==", "!=");
    return any(
      () => `((${word(d)} & 3u) ${compare} (${word(d)} & 3u))`,
      () => `(${signed(d)} ${compare} ${signed(d)})`,
      () => `${one("any", "!all")}(${vector(d)} ${compare} ${vector(d)})`,
      () =>
        depth > 0
          ? `(${truth(d)} ${one("&&", "||", "&", "!=")} ${truth(d)})`
          : `bool(${word(0)} & 1u)`,
    );
  };

  const block = (depth: number, jumps: string[], count = 1 + below(3)): string => {
    const outer = [...names];
    const statements = Array.from({ length: count }, () => statement(depth, jumps));
    names = outer;
    return `{\n${statements.join("\n")}\n}`;
  };
  const statement = (depth: number, jumps: string[]): string => {
    const [d, n] = [depth - 1, `n${serial++}`];
    const inLoop = [...jumps, "break;", "continue;"];
    const simple = [
      () => `${place(1)} ${one("=", "+=", "^=", "*=", "-=")} ${word(3)};`,
      () => `${place(1)}${one("++", "--")};`,
      () => `v = ${vector(2)};`,
      () => `mix_in(&${one("a", "b")}, ${word(2)});`,
      () =>
        `{ let p = &r.grid[${word(1)} & 1u]; let old = r; (*p).z += ${word(1)}; a ^= old.grid[${
          word(0)
        } & 1u].z; }`,
      () => {
        const declaration = `${one("let", "var")} ${n} = ${word(2)};`;
        names.push(n);
        return declaration;
      },
      () => jumps.length > 0 ? `if ${truth(1)} { ${one(...jumps)} }` : "b++;",
    ];
    const compound = [
      () =>
        `if ${truth(2)} ${block(d, jumps)} else if ${truth(1)} ${block(d, jumps)} else ${
          block(d, jumps)
        }`,
      () => `for (var ${n} = ${word(1)} & 3u; ${n} < 4u; ${n}++) ${block(d, inLoop)}`,
      () => `{ var ${n} = 0; while ${n} < 3 && ${truth(1)} { ${n}++; ${block(d, inLoop)} } }`,
      () =>
        `{ var ${n} = 0; loop { let was = a; ${
          block(d, inLoop)
        } continuing { ${n}++; b += was; break if ${n} > 2; } } }`,
      () =>
        `switch ${word(1)} % 5u { case 0, 3 ${block(d, [...jumps, "break;"])} default ${
          block(d, jumps)
        } case 1u: ${block(d, jumps)} }`,
    ];
    return any(...simple, ...depth > 0 ? compound : []);
  };

  const locals =
    "var b = a * 77u + 1u; var list = array(a, b, 1u, 2u, 3u); var r: Record; r.n = ~a;";
  const helpers = [0, 1].map((i) => {
    const body = block(2, ["return b;"]);
    functions++;
    return `fn f${i}(first: u32, second: vec4u) -> u32 {
      var a = first; var v = second; var own = a >> 3; ${locals} ${body}
      return a + b + r.n + v.z + list[2];
    }`;
  });
  const results =
    "a b own r.n v.x v.y v.z v.w r.pair.y r.grid[0].x r.grid[1].z r.grid[0].y list[0] list[1] list[2] list[3] list[4]";
  return `struct Record { n: u32, pair: vec2u, grid: array<vec3u, 2> }
const TABLE = array(5u, 0xffffu, 1u << 31);
@group(0) @binding(0) var<storage> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> y: array<array<u32, ${WORDS_EACH}>>;
var<private> own = 9u;
var<workgroup> tile: array<u32, ${INVOCATIONS}>;
var<workgroup> total: atomic<u32>;
fn mix_in(p: ptr<function, u32>, value: u32) { *p = *p * 31u + value; }
${helpers.join("\n")}
@compute @workgroup_size(${INVOCATIONS})
fn main(@builtin(local_invocation_index) l: u32, @builtin(global_invocation_id) g: vec3u) {
  var a = x[g.x]; var v = vec4(a, l, x[l + 1], 6); ${locals}
  ${block(2, [], 4)}
  tile[l] = a;
  atomic${one("Add", "Xor", "Max", "Or")}(&total, b);
  workgroupBarrier();
  b += tile[${word(1)} % ${INVOCATIONS}u] ^ atomicLoad(&total);
  ${block(2, [], 3)}
  ${results.split(" ").map((it, i) => `y[g.x][${i}] = ${it};`).join(" ")}
}`;
}
