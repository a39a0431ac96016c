// A JavaScript reference may be a stranger's. It runs in a worker of its own, made from a `data:`
// address, which has no origin: so it shares no storage or channel with the page. It inherits the
// page's policy, which forbids every request, and it ends with the worker that made it.

import type { ReferenceFunction } from "../../../bench/try/work/function_reference.ts";
import { InputError } from "../../../kernels/runtime/mod.ts";

/** Each question brings a port for its answer. Cloning drops a typed array's own properties. */
const SCRIPT = `
let exported;
async function answer({ url, name, inputs, sizes }) {
  if (url) {
    exported = await import(url);
    return Object.keys(exported).filter((name) => typeof exported[name] === "function");
  }
  const whole = inputs.map(([name, data, properties]) => [name, Object.assign(data, properties)]);
  return await exported[name](Object.fromEntries(whole), sizes);
}
addEventListener("message", ({ data, ports: [port] }) =>
  answer(data).then((value) => port.postMessage({ value }))
    .catch((thrown) => port.postMessage({ thrown: String(thrown) })));`;

function addressOf(code: string): string {
  return `data:text/javascript,${encodeURIComponent(code)}`;
}

/** Imports a module, and gives a stand-in for each function that it exports. */
export async function importSandboxed(
  path: string,
  code: string,
): Promise<Record<string, ReferenceFunction>> {
  const worker = new Worker(addressOf(SCRIPT));
  const ask = (question: object): Promise<unknown> =>
    new Promise((resolve, reject) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }): void =>
        data?.thrown ? reject(data.thrown) : resolve(data?.value);
      worker.onerror = (event): void => {
        event.preventDefault();
        reject(event.message ?? "the browser would not start a worker");
      };
      worker.postMessage(question, [port2]);
    });
  const names = await ask({ url: addressOf(code) }).catch((thrown) => {
    throw new InputError(`cannot load ${path}: ${thrown.replace(/data:text\S*/g, path)}`);
  }) as string[];
  const standIn = (name: string): ReferenceFunction => (given, sizes) => {
    const inputs = Object.entries(given)
      .map(([input, data]) => [input, data, { shape: data.shape, dtype: data.dtype }]);
    return ask({ name, inputs, sizes }) as ReturnType<ReferenceFunction>;
  };
  return Object.fromEntries(names.map((name) => [name, standIn(name)]));
}
