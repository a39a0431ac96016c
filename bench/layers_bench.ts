import { registerBenches } from "./harness/mod.ts";
import { layers } from "./layers/family.ts";

await registerBenches(layers.cases);
