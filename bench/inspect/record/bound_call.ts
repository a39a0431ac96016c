import type { ModuleVariable } from "../../../wgsl/read/reflect.ts";
import type { GridSource, SplitPass } from "./compute_pass.ts";
import type { BoundRange, BoundResource, Resources } from "./resources.ts";

/** A variable that a call uses, and what it is bound to. */
export interface UsedVariable<Resource = BoundResource> {
  variable: ModuleVariable;
  resource: Resource;
}

/** What one call uses. */
export interface BoundCall {
  grid: GridSource;
  /** All but an immediate. */
  variables: UsedVariable[];
}

/** Whether a shader can write a variable. */
export function isWritable({ access, layout }: ModuleVariable): boolean {
  return access === "read_write" || layout.kind === "opaque" && layout.name.endsWith("write>");
}

export function isRange(bound: UsedVariable): bound is UsedVariable<BoundRange> {
  return "buffer" in bound.resource;
}

/** Finds what a pass has bound to each variable, or says which one is not known. */
export function bindCall(
  variables: readonly ModuleVariable[],
  { groups }: SplitPass,
  grid: GridSource,
  resources: Resources,
): BoundCall | string {
  const bound: UsedVariable[] = [];
  for (const variable of variables.filter(({ space }) => space !== "immediate")) {
    const set = groups[variable.group!];
    const contents = set && resources.groups.get(set.group);
    let resource = contents?.resources.get(variable.binding!);
    if (!resource) {
      return `${variable.name} is bound to a canvas, a video, or something that was not recorded`;
    }
    if ("buffer" in resource) {
      if (isWritable(variable)) resources.mirrors.delete(resource.buffer);
      const dynamic = set!.offsets[contents!.dynamic.indexOf(variable.binding!)] ?? 0;
      // A uniform's binding may run on through many others.
      const used = variable.space === "uniform"
        ? Math.ceil(variable.layout.size / 4) * 4
        : Infinity;
      const size = Math.min(resource.size, used);
      resource = { ...resource, offset: resource.offset + dynamic, size: size - size % 4 };
    }
    bound.push({ variable, resource });
  }
  return { grid, variables: bound };
}
