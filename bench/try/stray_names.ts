import { InputError } from "../../kernels/runtime/mod.ts";
import { memberNames } from "./binding/layouts.ts";
import type { BuiltPass } from "./build.ts";
import { ASSIGNING_FLAGS, namesUsedBy } from "./variants.ts";

type AssigningFlag = typeof ASSIGNING_FLAGS[number];

/** What only another entry point uses counts too. */
function knows(
  { pass, entry: { module }, wires, used }: BuiltPass,
  flag: AssigningFlag,
  name: string,
): boolean {
  const isVariable = module.variables.some((it) => it.name === name);
  if (flag === "bind") return isVariable;
  if (flag === "scratch") return isVariable || wires.some(({ scratch }) => scratch === name);
  if (used.has(name) && flag === "set") return true;
  if (flag === "define") return namesUsedBy(pass).has(name);
  return isVariable || module.overrides.some((it) => it.name === name) ||
    module.variables.some(({ layout }) => memberNames(layout).includes(name));
}

function complaint(
  { pass, entry: { module, point, resources } }: BuiltPass,
  flag: AssigningFlag,
  name: string,
): string {
  if (flag === "define") return `--define ${name}: ${pass.template.name} never mentions it`;
  if (flag !== "set") {
    const names = resources.map((it) => it.name).join(", ");
    return `the shader has no variable ${name}; it uses ${names}`;
  }
  if (module.constants.includes(name)) {
    return `${name} is a const; change it with --sweep ${name}=VALUE, or declare it as an override`;
  }
  const fields = resources.flatMap(({ name, type, contents }) =>
    contents.kind === "struct"
      ? contents.members.map((it) => it.name)
      : type === "uniform"
      ? name
      : []
  );
  const offered = [...point.overrides.map((it) => it.name), ...fields].join(", ") || "none";
  return `the shader has no field or override ${name}; it has ${offered}`;
}

/** Catches a misspelt name: one that means nothing to any shader that it was given for. */
export function assertNoStrayNames(all: readonly BuiltPass[]): void {
  for (const flag of ASSIGNING_FLAGS) {
    for (const given of new Set(all.flatMap(({ pass }) => pass.levels.map((it) => it[flag])))) {
      const built = all.filter(({ pass }) => pass.levels.some((it) => it[flag] === given));
      const stray = Object.keys(given ?? {})
        .find((name) => !built.some((it) => knows(it, flag, name)));
      if (stray !== undefined) throw new InputError(complaint(built[0], flag, stray));
    }
  }
}
