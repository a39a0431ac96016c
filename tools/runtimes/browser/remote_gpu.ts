/**
 * The part of WebGPU that kgauge uses, as stand-ins that forward each call to a browser. So every
 * command runs in Deno as ever, and only its GPU work is elsewhere.
 *
 * @module
 */

import { bytesTaken } from "../../../bench/inspect/record/wrap.ts";
import type { Channel } from "./channel.ts";

/** Stands for the page's object number `id`. */
class Remote {
  constructor(readonly channel: Channel, readonly id: number) {
    channel.releaseWith(this, id);
  }

  toJSON(): { $: number } {
    return { $: this.id };
  }

  call(method: string, ...args: unknown[]): void {
    this.channel.send({ target: this.id, method, args });
  }

  /** Makes a call that gives an object, and gives that object's number. */
  make(method: string, ...args: unknown[]): number {
    const id = this.channel.nextId();
    this.channel.send({ target: this.id, method, args, id });
    return id;
  }

  async ask<T>(method: string, ...args: unknown[]): Promise<T> {
    return (await this.channel.ask<T>({ target: this.id, method, args })).value;
  }

  /** Asks for an adapter or a device, whose stand-in gets its info, features and limits. */
  async request(Kind: typeof Remote, method: string, options?: object): Promise<Remote | null> {
    const call = { target: this.id, method, args: [options], id: this.channel.nextId() };
    const { value } = await this.channel.ask<{ features: string[] } | null>(call);
    const features = new Set(value?.features);
    return value && Object.assign(new Kind(this.channel, call.id), value, { features });
  }
}

/** A kind of stand-in with methods that give nothing, and others that give a stand-in of a kind. */
function kind(calls: string[], makers: Record<string, typeof Remote> = {}): typeof Remote {
  return class extends Remote {
    static {
      for (const method of calls) {
        Reflect.set(this.prototype, method, function (this: Remote, ...args: unknown[]): void {
          this.call(method, ...args);
        });
      }
      for (const [method, Made] of Object.entries(makers)) {
        Reflect.set(this.prototype, method, function (this: Remote, ...args: unknown[]): Remote {
          return new Made(this.channel, this.make(method, ...args));
        });
      }
    }
  };
}

class ComputePass extends kind([
  "setPipeline",
  "setBindGroup",
  "dispatchWorkgroups",
  "dispatchWorkgroupsIndirect",
  "end",
]) {
  setImmediates(offset: number, data: Uint8Array): void {
    this.channel.send({ target: this.id, method: "setImmediates", args: [offset], data });
  }
}

const CommandEncoder = kind([
  "clearBuffer",
  "copyBufferToBuffer",
  "copyBufferToTexture",
  "copyTextureToBuffer",
  "resolveQuerySet",
], { beginComputePass: ComputePass, finish: Remote });

class RemoteShaderModule extends Remote {
  getCompilationInfo(): Promise<GPUCompilationInfo> {
    return this.ask("getCompilationInfo");
  }
}

/** Only mappings for reading are forwarded. */
class RemoteBuffer extends Remote {
  size = 0;
  usage = 0;
  #mapped?: { offset: number; bytes: ArrayBuffer };

  async mapAsync(mode: number, offset = 0, size = this.size - offset): Promise<void> {
    if (mode !== GPUMapMode.READ) throw new Error("a browser's buffer is mapped only for reading");
    const call = { target: this.id, method: "mapAsync", args: [offset, size] };
    const { chunks } = await this.channel.ask(call);
    this.#mapped = { offset, bytes: await new Blob([...chunks]).arrayBuffer() };
  }

  getMappedRange(offset = 0, size = this.size - offset): ArrayBuffer {
    if (!this.#mapped) throw new Error("the buffer is not mapped");
    const { bytes, offset: start } = this.#mapped;
    return size === bytes.byteLength ? bytes : bytes.slice(offset - start, offset - start + size);
  }

  unmap(): void {
    this.#mapped = undefined;
    this.call("unmap");
  }

  destroy(): void {
    this.#mapped = undefined;
    this.call("destroy");
  }
}

class RemoteQueue extends kind(["submit"]) {
  writeBuffer(buffer: Remote, at: number, ...source: Parameters<typeof bytesTaken>): void {
    const data = bytesTaken(...source);
    this.channel.send({ target: this.id, method: "writeBuffer", args: [buffer, at], data });
  }

  onSubmittedWorkDone(): Promise<void> {
    return this.ask("onSubmittedWorkDone");
  }

  /** Submits, and gives the milliseconds until the GPU is done, by the browser's clock. */
  timeSubmit(commands: readonly Remote[]): Promise<number> {
    return this.ask("timeSubmit", commands);
  }
}

class RemoteDevice extends kind(["pushErrorScope", "destroy"], {
  createBindGroup: Remote,
  createBindGroupLayout: Remote,
  createCommandEncoder: CommandEncoder,
  createComputePipeline: kind([], { getBindGroupLayout: Remote }),
  createPipelineLayout: Remote,
  createQuerySet: kind(["destroy"]),
  createSampler: Remote,
  createShaderModule: RemoteShaderModule,
  createTexture: kind(["destroy"], { createView: Remote }),
}) {
  readonly queue = new RemoteQueue(this.channel, this.make("queue"));
  readonly lost = this.ask("lost").catch(({ message }: Error) => ({ reason: "unknown", message }));

  createBuffer(descriptor: GPUBufferDescriptor): RemoteBuffer {
    const { size, usage, mappedAtCreation } = descriptor;
    if (mappedAtCreation) throw new Error("a browser's buffer is mapped only for reading");
    const buffer = new RemoteBuffer(this.channel, this.make("createBuffer", descriptor));
    return Object.assign(buffer, { size, usage });
  }

  popErrorScope(): Promise<GPUError | null> {
    return this.ask("popErrorScope");
  }
}

class RemoteAdapter extends Remote {
  requestDevice(descriptor?: GPUDeviceDescriptor): Promise<Remote | null> {
    return this.request(RemoteDevice, "requestDevice", descriptor);
  }
}

/** The `navigator.gpu` of the page at the other end of `channel`. */
export function remoteGpu(channel: Channel): GPU {
  const gpu = new Remote(channel, 0);
  const requestAdapter = (options?: GPURequestAdapterOptions): Promise<Remote | null> =>
    gpu.request(RemoteAdapter, "requestAdapter", options);
  return { requestAdapter } as unknown as GPU;
}
