import { mhc } from "./cases/mhc.ts";
import { registerBenches } from "./harness/mod.ts";

await registerBenches(mhc.cases);
