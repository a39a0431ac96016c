import assert from "node:assert/strict";
import { withoutExtension } from "../../../wgsl/read/dialect.ts";

Deno.test("an extension leaves its directive, and nothing else moves", () => {
  const pairs = [
    ["enable subgroups;\nfn f", "                 \nfn f"],
    ["enable f16, subgroups;", "enable f16,          ;"],
    ["enable subgroups, /* ; */ f16;", "enable            /* ; */ f16;"],
    ["// enable subgroups;\nconst subgroups = 1;", "// enable subgroups;\nconst subgroups = 1;"],
  ];
  for (const [code, want] of pairs) assert.equal(withoutExtension(code, "subgroups"), want);
});
