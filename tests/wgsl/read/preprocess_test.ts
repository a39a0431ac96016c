import assert from "node:assert/strict";
import { preprocess } from "../../../wgsl/read/template/preprocess.ts";

Deno.test("a shader keeps the branches that its defines pick, with their comments", () => {
  const code = [
    "// A TYPE, whatever its width.",
    "#if BITS < 32",
    "alias Word = u32; // Packed.",
    "#elif SIGNED",
    "  // Whole.",
    "alias Word = TYPE; // As it is.",
    "#endif",
  ].join("\r\n");
  assert.equal(
    preprocess(code, { BITS: 32, SIGNED: true, TYPE: "i32" }),
    "// A TYPE, whatever its width.\n  // Whole.\nalias Word = i32; // As it is.",
  );
  assert.match(preprocess(code, { BITS: 8 }), /u32; \/\/ Packed\.$/);
  assert.doesNotMatch(preprocess(code, { BITS: 32, SIGNED: false }), /alias/);
});
