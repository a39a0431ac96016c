import { expand } from "../../wgsl/read/template/expand.ts";
import { CompileError, type ExpandedSource } from "../../wgsl/read/template/source.ts";
import { isSwitch } from "../../wgsl/read/template/template.ts";
import type { Point } from "../results/ids.ts";
import { type LoadedPass, sweptAs } from "./lineup.ts";
import type { Loaded } from "./load.ts";
import { pointsOf } from "./points.ts";
import type { TryTask } from "./work/task.ts";

function expandAt(pass: LoadedPass, task: TryTask, point: Point): ExpandedSource {
  const swept = Object.entries(point).filter(([name]) => sweptAs(pass, name) === "define").map((
    [name, value],
  ) => [name, value === 0 && isSwitch(pass.template, name) ? undefined : String(value)]);
  return expand(pass.template, { ...pass.define, ...Object.fromEntries(swept) }, task.automatic);
}

/** The files that an experiment's shaders are made from, at every size and point, on any device. */
export function filesUsedBy({ tasks, contenders, reference }: Loaded): Set<string> {
  const used = new Set<string>();
  for (const shader of [...contenders, ...reference ? [reference] : []]) {
    const refusals: CompileError[] = [];
    let expands = false;
    for (const task of [...tasks(false), ...tasks(true)]) {
      for (const point of pointsOf(shader, task.automatic)) {
        try {
          const files = shader.passes.flatMap((pass) => [...expandAt(pass, task, point).files]);
          for (const file of files) used.add(file);
          expands = true;
        } catch (error) {
          if (!(error instanceof CompileError)) throw error;
          refusals.push(error);
        }
      }
    }
    if (!expands && refusals.length > 0) throw refusals[0];
    for (const { template } of shader.passes) used.add(template.name);
  }
  return used;
}
