import assert from "node:assert/strict";
import { interfaceOf } from "../../wgsl/read/shader_interface.ts";
import {
  type Feature,
  type Gpu,
  InputError,
  type Launch,
  type Limits,
  type Plan,
  type Shader,
} from "../../kernels/mod.ts";
import { byteSpan } from "../../kernels/runtime/tensor/layout.ts";
import { openDawnGpu } from "./dawn.ts";

interface Profile {
  software: boolean;
  features: Feature[];
  limits: Partial<Limits>;
}

function roomy(workgroupBytes: number, subgroupSize: number) {
  const subgroups = { minSubgroupSize: subgroupSize, maxSubgroupSize: subgroupSize };
  return { workgroupSize: 1024, workgroupBytes, storageBuffers: 15, ...subgroups };
}

/** The devices that the library is told it is on. The null back end has WebGPU's least limits. */
export const PROFILES = {
  least: { software: false, features: [], limits: {} },
  software: { software: true, features: ["f16", "subgroups"], limits: roomy(32768, 8) },
  nvidia: {
    software: false,
    features: ["f16", "subgroups", "f16-rounding"],
    limits: roomy(49152, 32),
  },
} satisfies Record<string, Profile>;

export type ProfileName = keyof typeof PROFILES;
export const EVERY_PROFILE = Object.keys(PROFILES) as ProfileName[];

type Planner = (gpu: Gpu, launch?: Launch) => Plan;

/** Dawn checks these last, once Tint has accepted the shader. */
const PAST_SIZE = /workgroup_size.*exceeds the maximum|workgroup invocations.*exceeds/s;
const PAST_BUFFERS = /number of storage buffers \((\d+)\)/;
const PAST_MEMORY = /total use of workgroup storage \((\d+) bytes\)/;

/** Collects what Dawn says of each distinct shader that the library compiles. */
export class Validator {
  /** The source of every shader so far. */
  readonly sources = new Set<string>();
  readonly gpu: Gpu;
  readonly #ownLimits: Limits;
  /** Whether each value of a launch parameter has been compiled for some size and device. */
  readonly #settings = new Map<string, boolean>();
  #verdicts: Promise<string | undefined>[] = [];

  constructor(gpu: Gpu) {
    this.gpu = gpu;
    this.#ownLimits = gpu.limits;
    const { pipelines } = gpu.context;
    const compile = pipelines.get.bind(pipelines);
    pipelines.get = (shader, handles) => {
      const pipeline = compile(shader, handles);
      if (!this.sources.has(shader.code)) {
        this.sources.add(shader.code);
        const { limits } = gpu;
        this.#verdicts.push(pipeline.compiled.then((it) => it && this.#fault(shader, it, limits)));
      }
      return pipeline;
    };
  }

  static async open() {
    return new Validator(await openDawnGpu("null", { serial: true }));
  }

  /** Makes the library plan for this kind of device from now on. */
  pose(name: ProfileName) {
    const { software, features, limits } = PROFILES[name];
    Object.assign(this.gpu, {
      info: { name, vendor: name, software },
      features: new Set(features),
      limits: { ...this.#ownLimits, ...limits },
    });
  }

  /** Declares a test: all that `compile` plans, on each of these devices, must be valid. */
  test(name: string, profiles: ProfileName[], compile: () => unknown) {
    Deno.test(name, async () => {
      for (const profile of profiles) {
        this.pose(profile);
        await compile();
      }
      await this.assertValid();
    });
  }

  /** Compiles a plan. With `inPlace`, also its program for an `x` that is `y`. */
  plan(planner: Planner, { inPlace = false } = {}) {
    using plan = planner(this.gpu);
    if (!inPlace) return;
    using owner = new DisposableStack();
    const tensors = Object.fromEntries(
      Object.entries(plan.inputs).map(([name, layout]) => {
        const { storage } = owner.use(this.gpu.zeros([byteSpan(layout).end], "u8"));
        return [name, this.gpu.wrap(storage.buffer, layout)];
      }),
    );
    plan.bind({ ...tensors, y: tensors.x });
  }

  /** Compiles each value of each launch parameter, with others changed only if it needs that. */
  launches(planner: Planner) {
    using plan = planner(this.gpu);
    const settings = Object.entries(plan.tunable?.space ?? {})
      .flatMap(([name, values]) => values.map((value) => ({ [name]: value })));
    const accepts = (launch: Launch) => {
      try {
        planner(this.gpu, launch).dispose();
        return true;
      } catch (error) {
        if (error instanceof InputError) return false;
        throw error;
      }
    };
    for (const setting of settings) {
      const isAccepted = [{}, ...settings].some((other) => accepts({ ...other, ...setting }));
      const name = `${plan.label} ${JSON.stringify(setting)}`;
      this.#settings.set(name, isAccepted || this.#settings.get(name) === true);
    }
  }

  /** Fails with Dawn's distinct complaints about the shaders since the last call. */
  async assertValid() {
    const verdicts = await Promise.all(this.#verdicts.splice(0));
    assert.ok(verdicts.length > 0, "no new shader was compiled");
    const faults = verdicts.filter((verdict) => verdict !== undefined);
    const kinds = Map.groupBy(faults, (fault) => /error: .*/.exec(fault)?.[0] ?? fault);
    const examples = [...kinds.values()].slice(0, 8).map(([first]) => first).join("\n\n");
    assert.ok(faults.length === 0, `${faults.length} of ${verdicts.length} refused:\n${examples}`);
    const untried = [...this.#settings].filter(([, isAccepted]) => !isAccepted);
    this.#settings.clear();
    assert.deepEqual(untried, [], `no plan took ${untried.map(([name]) => name).join(", ")}`);
  }

  /** A shader may pass the null back end's limits if it keeps to those of the posed device. */
  #fault(shader: Shader, { message }: Error, limits: Limits) {
    // The fence is one buffer more.
    if (Number(PAST_BUFFERS.exec(message)?.[1]) <= limits.storageBuffers + 1) return undefined;
    const { workgroupSize, workgroupBytes } = interfaceOf(shader);
    const bytes = Number(PAST_MEMORY.exec(message)?.[1]);
    if (bytes <= Math.min(limits.workgroupBytes, workgroupBytes)) return undefined;
    const isLarge = workgroupSize > this.#ownLimits.workgroupSize;
    return isLarge && PAST_SIZE.test(message) ? undefined : message;
  }
}
