import { tokenize } from "./syntax/tokens.ts";

/** The component types, such as `f16`, of the subgroup matrices that a shader multiplies. */
export function multipliedMatrices(code: string): { left: string; result: string } | undefined {
  if (!code.includes("subgroupMatrixMultiply")) return undefined;
  const words = tokenize(code).map(({ text }) => text);
  if (!words.some((it) => it.startsWith("subgroupMatrixMultiply"))) return undefined;
  const componentOf = (type: string): string => {
    let word = words.includes(type) ? words[words.indexOf(type) + 2] : "f32";
    // The bound only stops aliases that go in a circle.
    for (let links = 0; links < 256; links++) {
      const at = words.findIndex((it, index) => it === word && words[index - 1] === "alias");
      if (at < 0) break;
      word = words[at + 2];
    }
    return word;
  };
  return {
    left: componentOf("subgroup_matrix_left"),
    result: componentOf("subgroup_matrix_result"),
  };
}
