/**
 * The part of WebGPU that kgauge uses, as stand-ins that forward each call to a browser. So every
 * command runs in Deno as ever, and only its GPU work is elsewhere.
 *
 * @module
 */

import { bytesTaken } from "../../../bench/inspect/record/wrap.ts";
import type { Channel } from "./channel.ts";

/** WebGPU's methods that give a promise, and those that give an object. The rest give nothing. */
const GIVES_PROMISE = /^(getCompilationInfo|onSubmittedWorkDone|popErrorScope)$/;
const GIVES_OBJECT = /^(create|begin|finish|getBindGroupLayout)/;

/** Stands for the page's object number `id`, of whatever class. */
class Remote {
  constructor(readonly channel: Channel, readonly id: number) {
    channel.releaseWith(this, id);
  }

  toJSON(): { $: number } {
    return { $: this.id };
  }

  /** `data` is a last argument of bytes. */
  call(method: string, args: unknown[] = [], data?: Uint8Array): void {
    this.channel.send({ target: this.id, method, args, data });
  }

  /** Makes a call that gives an object, and gives that object's number. */
  make(method: string, args: unknown[] = []): number {
    const id = this.channel.nextId();
    this.channel.send({ target: this.id, method, args, id });
    return id;
  }

  async ask(method: string, args: unknown[] = []): Promise<unknown> {
    return (await this.channel.ask({ target: this.id, method, args })).value;
  }

  /** Asks for an adapter or a device, whose stand-in gets its info, features and limits. */
  async request(Kind: typeof Remote, method: string, options?: object): Promise<Remote | null> {
    const call = { target: this.id, method, args: [options], id: this.channel.nextId() };
    const { value } = await this.channel.ask<{ features: string[] } | null>(call);
    const features = new Set(value?.features);
    return value && Object.assign(new Kind(this.channel, call.id), value, { features });
  }

  setImmediates(offset: number, data: Uint8Array): void {
    this.call("setImmediates", [offset], data);
  }
}

// Every stand-in has the methods of all these classes of Deno's, unless its own class replaces one.
const CLASSES = [
  ...[GPUDevice, GPUQueue, GPUCommandEncoder, GPUComputePassEncoder],
  ...[GPUComputePipeline, GPUShaderModule, GPUTexture],
];
for (const { prototype } of CLASSES) {
  for (const [method, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (typeof value !== "function" || method === "constructor") continue;
    const [isAwaited, isMaker] = [GIVES_PROMISE.test(method), GIVES_OBJECT.test(method)];
    Reflect.set(Remote.prototype, method, function (this: Remote, ...args: unknown[]): unknown {
      if (isMaker) return new Remote(this.channel, this.make(method, args));
      return isAwaited ? this.ask(method, args) : this.call(method, args);
    });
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

class RemoteQueue extends Remote {
  writeBuffer(buffer: Remote, at: number, ...source: Parameters<typeof bytesTaken>): void {
    this.call("writeBuffer", [buffer, at], bytesTaken(...source));
  }

  /** Submits, and gives the milliseconds until the GPU is done, by the browser's clock. */
  timeSubmit(commands: readonly Remote[]): Promise<unknown> {
    return this.ask("timeSubmit", [commands]);
  }
}

class RemoteDevice extends Remote {
  readonly queue = new RemoteQueue(this.channel, this.make("queue"));
  readonly lost = this.ask("lost").catch(({ message }: Error) => ({ reason: "unknown", message }));

  createBuffer(descriptor: GPUBufferDescriptor): RemoteBuffer {
    const { size, usage, mappedAtCreation } = descriptor;
    if (mappedAtCreation) throw new Error("a browser's buffer is mapped only for reading");
    const buffer = new RemoteBuffer(this.channel, this.make("createBuffer", [descriptor]));
    return Object.assign(buffer, { size, usage });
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
