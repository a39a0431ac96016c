import { activations } from "./cases/activations.ts";
import { registerBenches } from "./harness/mod.ts";

await registerBenches(activations.cases);
