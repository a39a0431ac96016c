/** A WebSocket message of Deno's holds 64 MiB at most. page.js has the same number. */
const CHUNK_BYTES = 2 ** 22;

/** Long passes are sent in parts, so that the browser records while Deno does. */
const MOST_QUEUED_CALLS = 4096;

/** A method call on the page's object number `target`. */
interface RemoteCall {
  target: number;
  method: string;
  args?: readonly unknown[];
  /** The number to give to the object that it makes. */
  id?: number;
  /** The last argument, where that is bytes. */
  data?: Uint8Array;
}

/** An awaited call's result, and the bytes that came with it. */
interface RemoteResult<T> {
  value: T;
  chunks: readonly ArrayBuffer[];
}

/** Sends calls to page.js in batches, and hands its answers back. */
export class Channel {
  readonly #socket: WebSocket;
  readonly #waiting = new Map<number, PromiseWithResolvers<RemoteResult<unknown>>>();
  readonly #forgotten = new FinalizationRegistry<number>((target) =>
    this.send({ target, method: "release" })
  );
  #calls: string[] = [];
  #chunks: ArrayBuffer[] = [];
  #lastId = 0;
  #failure?: Error;

  constructor(socket: WebSocket) {
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onclose = () => this.#fail("the browser closed or crashed");
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") this.#settle(JSON.parse(data));
      else this.#chunks.push(data);
    };
  }

  /** A number for a new object or an awaited call. */
  nextId(): number {
    return ++this.#lastId;
  }

  /** Lets the page drop its object `id` once `standIn` has been collected. */
  releaseWith(standIn: object, id: number): void {
    this.#forgotten.register(standIn, id);
  }

  /** Queues a call, which leaves at the next `await`. Its arguments are copied now. */
  send({ data, args = [], ...call }: RemoteCall, awaited?: true): void {
    if (this.#failure || this.#socket.readyState !== WebSocket.OPEN) return;
    // JSON would turn an undefined argument into null.
    const given = args.slice(0, args.findLastIndex((it) => it !== undefined) + 1);
    const text = JSON.stringify({ ...call, args: given, bytes: data?.length, awaited });
    for (let at = 0; data && at < data.length; at += CHUNK_BYTES) {
      this.#socket.send(data.subarray(at, at + CHUNK_BYTES));
    }
    const queued = this.#calls.push(text);
    if (data || queued >= MOST_QUEUED_CALLS) this.#flush();
    else if (queued === 1) queueMicrotask(() => this.#flush());
  }

  /** Makes a call that gives a promise, and waits for that. */
  ask<T>({ id = this.nextId(), ...call }: RemoteCall): Promise<RemoteResult<T>> {
    if (this.#failure) return Promise.reject(this.#failure);
    const answer = Promise.withResolvers<RemoteResult<unknown>>();
    this.#waiting.set(id, answer);
    this.send({ ...call, id }, true);
    return answer.promise as Promise<RemoteResult<T>>;
  }

  #flush(): void {
    const calls = this.#calls.splice(0);
    if (calls.length === 0 || this.#socket.readyState !== WebSocket.OPEN) return;
    this.#socket.send(`[${calls.join(",")}]`);
  }

  #settle({ id, value, error }: { id?: number; value?: unknown; error?: string }): void {
    if (id === undefined) return this.#fail(`the browser refused ${error}`);
    const [answer, chunks] = [this.#waiting.get(id), this.#chunks.splice(0)];
    this.#waiting.delete(id);
    if (error === undefined) answer?.resolve({ value, chunks });
    else answer?.reject(new Error(error));
  }

  #fail(reason: string): void {
    this.#failure ??= new Error(reason);
    for (const { reject } of this.#waiting.values()) reject(this.#failure);
    this.#waiting.clear();
  }
}
