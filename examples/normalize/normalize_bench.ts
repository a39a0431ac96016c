import { registerBenches } from "@kgauge/kgauge/harness";
import { cases } from "./cases.ts";

await registerBenches(cases);
