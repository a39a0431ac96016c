import { comparisons } from "./cases/comparisons.ts";
import { registerBenches } from "./harness/mod.ts";

await registerBenches(comparisons.cases);
