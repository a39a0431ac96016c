// Runs in the browser. It makes the WebGPU calls that channel.ts sends, in order, and answers
// those that are awaited.

/** Each WebGPU object by its number, or the error that the call which should have made it threw. */
const objects = new Map([[0, navigator.gpu ?? { requestAdapter: () => null }]]);
/** Bytes that came ahead of the calls that use them. */
const chunks = [];
/** For each open error scope of validation, the first exception thrown inside it. */
const scopes = [];
let newestDevice;
const socket = new WebSocket(`ws://${location.host}${location.pathname}socket`);
const CHUNK_BYTES = 2 ** 22;

/** A WebGPU record's fields, which are inherited getters that JSON would miss. */
function plain(value) {
  if (value === null || typeof value !== "object") return value;
  if (Symbol.iterator in value) return Array.from(value, plain);
  const fields = {};
  for (const name in value) fields[name] = plain(value[name]);
  return fields;
}

function takeBytes(length) {
  if (chunks[0]?.byteLength === length) return chunks.shift();
  const bytes = new Uint8Array(length);
  for (let at = 0; at < length; at += CHUNK_BYTES) bytes.set(new Uint8Array(chunks.shift()), at);
  return bytes;
}

function objectAt(id) {
  const object = objects.get(id);
  if (object instanceof Error) throw object;
  return object;
}

function revive(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(revive);
  if ("$" in value) return objectAt(value.$);
  return Object.fromEntries(Object.entries(value).map(([name, it]) => [name, revive(it)]));
}

/**
 * Firefox looks for finished work every 100 ms, and at each submit. So while it waits, it is given
 * empty submits, less often as the wait goes on.
 */
async function promptly(wait) {
  if (!navigator.userAgent.includes("Firefox/")) return await wait;
  let isOver = false;
  const start = performance.now();
  const over = wait.finally(() => isOver = true);
  while (!isOver) {
    const pause = (performance.now() - start) / 100;
    await Promise.race([over, new Promise((resolve) => setTimeout(resolve, pause))]);
    if (isOver) break;
    // The scope swallows errors, and its answer shows that the last submit was taken.
    newestDevice.pushErrorScope("validation");
    newestDevice.queue.submit([]);
    await Promise.race([over, newestDevice.popErrorScope()]);
  }
  return await over;
}

/** Calls that WebGPU lacks, or whose results need more than copying. */
const SPECIAL = {
  async requestAdapter(gpu, [options], id) {
    const adapter = await gpu.requestAdapter(options);
    objects.set(id, adapter);
    return adapter && { info: adapter.info, features: adapter.features, limits: adapter.limits };
  },
  async requestDevice(adapter, [descriptor], id) {
    const device = await adapter.requestDevice(descriptor);
    objects.set(id, newestDevice = device);
    return { adapterInfo: adapter.info, features: device.features, limits: device.limits };
  },
  queue: (device) => device.queue,
  lost: (device) => device.lost,
  pushErrorScope(device, [filter]) {
    device.pushErrorScope(filter);
    scopes.push({ filter });
  },
  async popErrorScope(device) {
    const thrown = scopes.pop()?.thrown;
    const error = await device.popErrorScope() ?? thrown;
    return error ? { message: error.message } : null;
  },
  async mapAsync(buffer, [offset, size]) {
    await promptly(buffer.mapAsync(GPUMapMode.READ, offset, size));
    return new Uint8Array(buffer.getMappedRange(offset, size));
  },
  onSubmittedWorkDone: (queue) => promptly(queue.onSubmittedWorkDone()),
  async timeSubmit(queue, [commands]) {
    const start = performance.now();
    queue.submit(commands);
    await promptly(queue.onSubmittedWorkDone());
    return performance.now() - start;
  },
};

function perform({ id, target, method, args, bytes }) {
  // The bytes are taken first, so that a call that fails leaves none behind.
  const data = bytes === undefined ? [] : [takeBytes(bytes)];
  const [object, values] = [objectAt(target), [...revive(args), ...data]];
  return SPECIAL[method] ? SPECIAL[method](object, values, id) : object[method](...values);
}

async function answer(call) {
  try {
    const value = await perform(call);
    const isBytes = value instanceof Uint8Array;
    for (let at = 0; isBytes && at < value.length; at += CHUNK_BYTES) {
      socket.send(value.subarray(at, at + CHUNK_BYTES));
    }
    socket.send(JSON.stringify({ id: call.id, value: isBytes ? null : plain(value) }));
  } catch ({ message }) {
    socket.send(JSON.stringify({ id: call.id, error: message }));
  }
}

function run(call) {
  if (call.method === "release") return objects.delete(call.target);
  if (call.awaited) return answer(call);
  try {
    const made = perform(call);
    if (call.id) objects.set(call.id, made);
  } catch (error) {
    // The caller has gone on, so it hears of this as it would of invalid use.
    if (call.id) objects.set(call.id, error);
    const scope = scopes.findLast(({ filter }) => filter === "validation");
    if (scope) scope.thrown ??= error;
    else socket.send(JSON.stringify({ error: `${call.method}: ${error.message}` }));
  }
}

socket.binaryType = "arraybuffer";
socket.onmessage = ({ data }) => {
  if (typeof data === "string") JSON.parse(data).forEach(run);
  else chunks.push(data);
};
