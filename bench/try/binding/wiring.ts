import { InputError } from "../../../kernels/runtime/mod.ts";
import type { Assignments, Setup } from "../experiment.ts";
import type { ShaderResource } from "./entry.ts";
import { trailingArray } from "../../../wgsl/read/values/types.ts";
import { samplerOf } from "./textures.ts";

/** The name that `--bind VAR=zeros,y` starts an output from. */
export const ZEROS = "zeros";

/** What a file's answers are called: `want.y` for the output `y`. */
export const WANT = "want.";

/** The names of a computation's tensors. */
export interface TensorOffer {
  /** Those that are read. */
  inputs: readonly string[];
  /** Those that are written. */
  outputs: readonly string[];
}

/** What stands behind one variable. With none of the fields, it holds parameters. */
export interface Wire {
  /** The variable. */
  resource: ShaderResource;
  /** The tensor that it starts as. */
  input?: string;
  /** The tensor that it must end as. */
  output?: string;
  /** The name of the working memory that it is. */
  scratch?: string;
  /** Its settings, if it is a sampler. */
  sampler?: GPUSamplerDescriptor;
}

function listOffer({ inputs, outputs }: TensorOffer): string {
  const list = (names: readonly string[]): string =>
    (names.length > 40 ? [...names.slice(0, 40), "…"] : names)
      .map((name) => name === "fn" ? "weight" : name).join(", ") || "none";
  return `The names on offer are: inputs ${list(inputs)}; outputs ${list(outputs)}`;
}

function findInput({ inputs }: TensorOffer, name: string): string | undefined {
  if (inputs.includes(name)) return name;
  // `fn` is a keyword of WGSL.
  return name === "weight" && inputs.includes("fn") ? "fn" : undefined;
}

function findOutput({ outputs }: TensorOffer, name: string): string | undefined {
  return outputs.find((output) => [output, WANT + output].includes(name) || output === WANT + name);
}

function explicitWire(resource: ShaderResource, text: string, offer: TensorOffer): Wire {
  const names = text.split(",").map((name) => name.trim());
  const input = findInput(offer, names[0]) ?? (names[0] === ZEROS ? ZEROS : undefined);
  const output = findOutput(offer, names.at(-1)!);
  if (names.length === 2 && input && output) return { resource, input, output };
  if (names.length === 1 && input && input !== ZEROS) return { resource, input };
  if (names.length === 1 && output) return { resource, output };
  throw new InputError(
    `--bind ${resource.name}=${text} must name a tensor, or INPUT,OUTPUT for one that is ` +
      `overwritten. ${listOffer(offer)}`,
  );
}

/** A uniform does. So does storage whose fields are set, or that is read-only and has no array. */
function holdsParameters({ name, type, contents }: ShaderResource, set: Assignments): boolean {
  if (type === "uniform") return true;
  if (trailingArray(contents) || contents.kind === "opaque") return false;
  const isSet = (key: string): boolean => Object.hasOwn(set, key);
  const members = contents.kind === "struct" ? contents.members : [{ name, type: contents }];
  return members.some((it) => [it.name, `${name}.${it.name}`].some(isSet)) ||
    type !== "storage" && members.every((it) => it.type.kind !== "array");
}

function wireOf(
  resource: ShaderResource,
  offer: TensorOffer,
  { bind = {}, scratch = {}, set = {} }: Setup,
): Wire | undefined {
  const { name, type, contents } = resource;
  const bound = Object.hasOwn(bind, name) ? bind[name] : undefined;
  if (contents.name === "sampler") return { resource, sampler: samplerOf(name, bound) };
  if (Object.hasOwn(scratch, bound ?? name)) return { resource, scratch: bound ?? name };
  if (bound) return explicitWire(resource, bound, offer);
  const takesNumbers = !resource.texture && (contents.kind === "array" || !trailingArray(contents));
  if (takesNumbers && Object.hasOwn(set, name)) return { resource };
  const input = findInput(offer, name);
  const output = type === "storage" || !input ? findOutput(offer, name) : undefined;
  if (input || output) return { resource, input, output };
  return holdsParameters(resource, set) ? { resource } : undefined;
}

/** After the first pass, what an earlier one wrote may be bound for reading alone. */
function assertSound(wires: readonly Wire[], isFirst: boolean): void {
  for (const { resource: { name, type }, input, output, scratch } of wires) {
    if ((output || scratch) && type !== "storage" && (isFirst || type === "uniform")) {
      throw new InputError(`${name} is to be written, so it must be var<storage, read_write>`);
    }
    const twin = wires.find((other) =>
      other.resource.name !== name &&
      (output && other.output === output || scratch && other.scratch === scratch ||
        input && input !== ZEROS && other.input === input)
    );
    if (twin && type === "storage") {
      throw new InputError(
        `${name} and ${twin.resource.name} are both ${output ?? input ?? scratch}, but WebGPU ` +
          `lets no writable variable share its buffer`,
      );
    }
  }
}

/** Throws unless the wires of all a kernel's passes reach every output. */
export function assertOutputsWired(wires: readonly Wire[], offer: TensorOffer): void {
  const writable = wires.filter(({ resource }) => resource.type === "storage");
  const unwritten = offer.outputs.find((name) => !writable.some(({ output }) => output === name));
  if (unwritten === undefined) return;
  const inPlace = writable.find(({ input }) => input);
  const [name, input] = [unwritten, inPlace?.input ?? "INPUT"];
  throw new InputError(
    `no variable that the entry point uses is the output ${name}; map one with ` +
      `--bind VAR=${name}, or if it is computed in place, ` +
      `--bind ${inPlace?.resource.name ?? "VAR"}=${input},${name}`,
  );
}

/** Decides what stands behind each variable of one pass. */
export function wire(
  resources: readonly ShaderResource[],
  offer: TensorOffer,
  setup: Setup,
  isFirst: boolean,
): Wire[] {
  const wires = resources.map((resource) => wireOf(resource, offer, setup));
  const unbound = resources.filter((_, index) => !wires[index]).map(({ name }) => name);
  if (unbound.length > 0) {
    throw new InputError(
      `nothing is bound to ${unbound.join(", ")}. ${listOffer(offer)}. Map each with ` +
        `--bind ${unbound[0]}=TENSOR; --set gives one numbers, and --scratch working memory`,
    );
  }
  assertSound(wires as Wire[], isFirst);
  return wires as Wire[];
}
