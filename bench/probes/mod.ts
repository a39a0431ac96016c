/** What `kgauge selftest` needs besides the self-test's own entry point. */

export { BLOCK_SIZES } from "../../kernels/probes/checks/check_shader.ts";
export { sourceOf } from "./selftest/checks.ts";
export { isKnownFault } from "./selftest/run_check.ts";
export { DEFAULT_SETTINGS, MFMA_MODES, RANGES } from "./selftest/settings.ts";
