/**
 * The self-test, for a program or a page: do this GPU, its driver and the shader compiler compute
 * correctly?
 *
 * @module
 */

export { type CheckInfo, CHECKS } from "./checks.ts";
export { runSelfTest, type SelfTestOptions } from "./run_self_test.ts";
export type { SelfTestSettings } from "./settings.ts";
