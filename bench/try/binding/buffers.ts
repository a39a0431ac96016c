import {
  bytesOf,
  type Dispatch,
  type Gpu,
  hostArray,
  InputError,
  type LayoutInit,
  roundUp,
  sizeOf,
  UnsupportedError,
} from "../../../kernels/runtime/mod.ts";
import type { Texture } from "../../../wgsl/read/dispatch.ts";
import type { AnyCase, Input, Output } from "../../cases/case.ts";
import { atLeast } from "../../cases/default_tolerances.ts";
import { drawInput } from "../../cases/host_inputs.ts";
import { POISON } from "../../harness/verify/judge.ts";
import { mapValues } from "../../records.ts";
import type { Assignments } from "../experiment.ts";
import type { ShaderResource } from "./entry.ts";
import { packHeader, packVariable } from "./fields.ts";
import { bytesIn } from "./layouts.ts";
import type { PassSettings } from "./settings.ts";
import { scratchTexels, textureOf } from "./textures.ts";
import { type Wire, ZEROS } from "./wiring.ts";

function behindHeader<T extends LayoutInit>(tensor: T, header: Uint8Array): T {
  return { ...tensor, offset: header.length / sizeOf(tensor.dtype) };
}

function inputWithHeader(name: string, input: Input, header: Uint8Array): Input {
  return {
    ...behindHeader(input, header),
    fill(seed) {
      const bytes = new Uint8Array(header.length + bytesIn(input));
      bytes.set(header);
      bytes.set(bytesOf(drawInput(name, input, seed)), header.length);
      return hostArray(input.dtype, bytes.buffer);
    },
  };
}

/** An input of `size` bytes: `start`, and then `filler`. */
function rawInput(size: number, start: Uint8Array, filler = 0): Input {
  const fill = (): Uint8Array => {
    const bytes = new Uint8Array(size).fill(filler);
    bytes.set(start);
    return bytes;
  };
  return { dtype: "u8", shape: [size], fill };
}

function assertBindable(gpu: Gpu, { name, type, contents }: ShaderResource, size: number): void {
  const most = type === "uniform"
    ? gpu.device.limits.maxUniformBufferBindingSize!
    : gpu.limits.bindingBytes;
  if (size >= contents.size && size <= most) return;
  throw new UnsupportedError(
    size > most
      ? `${name} would be ${size} bytes, but this device binds at most ${most}; use a smaller size`
      : `${name} would be ${size} bytes, but its type needs ${contents.size}; use a larger size`,
  );
}

/** A case's tensors as the variables of a kernel's passes need them. */
export class Buffers {
  /** The case's inputs, and any that hold parameters or an output's first contents. */
  readonly inputs: Record<string, Input>;
  readonly outputs: Record<string, Output>;
  /** The input under each output that has one. */
  readonly overwrites: Record<string, string> = {};
  /** The bytes of each working memory. */
  readonly scratch: Record<string, number> = {};
  /** Whether a uniform holds an input's values. */
  holdsInputs = false;
  /** The fields before each tensor's array, which all its variables must agree on. */
  readonly #headers = new Map<string, string>();
  /** The first variable to bind a buffer as a texture settles its format. */
  readonly #textures = new Map<string, Texture>();

  constructor(readonly gpu: Gpu, readonly declared: AnyCase, readonly seed: number) {
    this.inputs = { ...declared.inputs };
    this.outputs = { ...declared.outputs };
  }

  /** Gives each variable of a pass its exact bytes, rounded up to a whole word. */
  bind(
    wires: readonly Wire[],
    settings: PassSettings,
    scratchSizes: Assignments = {},
  ): Dispatch["bindings"] {
    return Object.fromEntries(wires.map((wire) => {
      const { resource, resource: { name, type }, input, output, scratch } = wire;
      if (wire.sampler) return [name, { sampler: wire.sampler }];
      if (resource.texture) return [name, this.#texture(wire, settings, scratchSizes)];
      const isUniform = type === "uniform";
      if (isUniform && !input) {
        const bytes = packVariable(resource, settings);
        assertBindable(this.gpu, resource, roundUp(bytes.length, 16));
        return [name, bytes];
      }
      const [buffer, bytes] = scratch
        ? this.#scratch(scratch, settings.number(`--scratch ${scratch}`, scratchSizes[scratch]))
        : input || output
        ? this.#tensor(wire, packHeader(resource, settings))
        : this.#parameters(name, packVariable(resource, settings));
      // A uniform's struct is rounded up past a last vec3, whose padding no tensor has.
      const size = roundUp(bytes, isUniform ? 16 : 4);
      assertBindable(this.gpu, resource, size);
      if (!isUniform) return [name, { tensor: buffer, offset: 0, size }];
      this.holdsInputs = true;
      return [name, bytesOf(drawInput(buffer, this.inputs[buffer], this.seed))];
    }));
  }

  /** A plan knows an overwritten input by its output's name alone, so it never copies it aside. */
  inPlace(bindings: Dispatch["bindings"]): Dispatch["bindings"] {
    return mapValues(bindings, (bound) => {
      if (!("tensor" in bound)) return bound;
      const over = Object.keys(this.overwrites).findLast((it) =>
        this.overwrites[it] === bound.tensor
      );
      return { ...bound, tensor: over ?? bound.tensor };
    });
  }

  #texture(wire: Wire, settings: PassSettings, scratchSizes: Assignments): Texture {
    const { resource, input, output, scratch } = wire;
    const [tensor] = scratch ? this.#scratch(scratch, 0) : this.#tensor(wire, new Uint8Array());
    if (this.#textures.has(tensor)) return this.#textures.get(tensor)!;
    const layout = scratch
      ? scratchTexels(resource, settings.evaluate(`--scratch ${scratch}`, scratchSizes[scratch]))
      : output
      ? this.outputs[output]
      : this.inputs[input!];
    const texture = { tensor, ...textureOf(this.gpu, resource, layout) };
    if (scratch) this.#scratch(scratch, bytesIn(layout));
    if (output && sizeOf(layout.dtype) === 1 && texture.format.endsWith("norm")) {
      // A device may round either way as it stores a fraction in a byte.
      const tolerance = atLeast(this.outputs[output].tolerance, { atol: 1 });
      this.outputs[output] = { ...this.outputs[output], tolerance };
    }
    this.#textures.set(tensor, texture);
    return texture;
  }

  // Each of these gives the name of the buffer that it sets up, and the bytes to bind.

  #scratch(name: string, bytes: number): [string, number] {
    const [buffer, size] = [`(${name})`, Math.ceil(bytes)];
    this.scratch[buffer] = Math.max(this.scratch[buffer] ?? 0, size);
    return [buffer, size];
  }

  #parameters(name: string, bytes: Uint8Array): [string, number] {
    let buffer = `(${name})`;
    while (buffer in this.inputs) buffer += "'";
    this.inputs[buffer] = rawInput(bytes.length, bytes);
    return [buffer, bytes.length];
  }

  #tensor({ input, output }: Wire, header: Uint8Array): [string, number] {
    const { inputs, outputs } = this.declared;
    const source = input === ZEROS ? undefined : input;
    const bytes = bytesIn(source ? inputs[source] : outputs[output!]);
    const size = header.length + bytes;
    for (const tensor of [source, output].filter((it) => it !== undefined)) {
      if ((this.#headers.get(tensor) ?? header.join()) !== header.join()) {
        throw new InputError(`the variables of ${tensor} differ in the fields before their arrays`);
      }
      this.#headers.set(tensor, header.join());
    }
    if (source && header.length > 0) {
      this.inputs[source] = inputWithHeader(source, inputs[source], header);
    }
    if (!output) return [source!, size];
    if (bytesIn(outputs[output]) > bytes) {
      throw new InputError(`${output} cannot be in place: it has more bytes than ${source}`);
    }
    this.outputs[output] = behindHeader(outputs[output], header);
    if (source) this.overwrites[output] = source;
    else if (input === ZEROS || header.length > 0 && !this.overwrites[output]) {
      this.overwrites[output] = `(${output} at first)`;
      this.inputs[this.overwrites[output]] = rawInput(size, header, input === ZEROS ? 0 : POISON);
    }
    return [output, size];
  }
}
