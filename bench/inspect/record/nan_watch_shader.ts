import type { FloatPattern } from "../scalars.ts";
import body from "./nan_watch.wgsl" with { type: "text" };

export const LANES = 256;
export const MOST_KERNELS = 4096;

/** This much of a call's outputs is watched: 64 MiB. A little less is left for keeping inputs. */
export const SAVED_WORDS = 2 ** 24;

/**
 * The watch for a call with `buffers` buffers. The kernel can write the first of them, and
 * `written` says where each of those has floats.
 */
export function nanWatchCode(
  written: readonly (FloatPattern | undefined)[],
  buffers: number,
): string {
  const each = (line: (index: number) => string, length = buffers): string =>
    Array.from({ length }, (_, index) => line(index)).join("\n");
  const choose = (value: (index: number) => string): string =>
    `switch buffer {\n${
      each((it) => `case ${it}u { return ${value(it)}; }`)
    }\ndefault { return 0u; } }`;
  const overWritten = (statement: (index: number) => string, from = (_: number) => 0): string =>
    "var start = 0u;\n" +
    each(
      (it) =>
        `for (var i = first + ${
          from(it)
        }u; i < min(size_of(${it}u), SAVED_WORDS - start); i += step) {
        ${statement(it)}
      }
      start = min(start + size_of(${it}u), SAVED_WORDS);`,
      written.length,
    );
  const test = (index: number): string => {
    if (!written[index]) return "break;";
    const { start, period, singles, halves } = written[index];
    const place = `(i - ${start}u) % ${period}u`;
    return `if is_new_nan(b${index}[i], start + i, ${place}, ${singles}u, ${halves}u) { return true; }`;
  };
  return `${body}
    const LANES = ${LANES}u;
    const MOST_KERNELS = ${MOST_KERNELS}u;
    const SAVED_WORDS = ${SAVED_WORDS}u;
    const BUFFERS = ${buffers}u;
    const WRITTEN = ${written.length}u;
    ${each((it) => `@group(0) @binding(${it + 2}) var<storage> b${it}: array<u32>;`)}
    fn size_of(buffer: u32) -> u32 { ${choose((it) => `arrayLength(&b${it})`)} }
    fn word_of(buffer: u32, index: u32) -> u32 { ${choose((it) => `b${it}[index]`)} }
    fn save(first: u32, step: u32) { ${overWritten((it) => `store.words[start + i] = b${it}[i];`)} }
    fn scan(first: u32, step: u32) -> bool {
      ${overWritten(test, (it) => written[it]?.start ?? 0)}
      return false;
    }`;
}
