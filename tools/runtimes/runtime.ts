import { InputError } from "../../kernels/runtime/mod.ts";

/** The WebGPU implementations that `--on` takes. */
export const RUNTIMES = ["deno", "dawn", "chrome", "firefox"] as const;

export type RuntimeName = typeof RUNTIMES[number];

/** A WebGPU implementation that has been started. */
export interface Connection extends Disposable {
  readonly webgpu: GPU;
  readonly version: string;
}

const FLAGS = { ffi: "--allow-ffi", run: "--allow-run", net: "--allow-net=127.0.0.1" };

/** Asks for what `user` needs beyond kgauge's default permissions, before anything starts. */
export function requirePermissions(user: string, ...names: (keyof typeof FLAGS)[]): void {
  const missing = names.filter((name) =>
    Deno.permissions.requestSync(name === "net" ? { name, host: "127.0.0.1" } : { name }).state !==
      "granted"
  );
  if (missing.length === 0) return;
  throw new InputError(
    `${user} needs ${missing.map((name) => FLAGS[name]).join(" ")}, which kgauge lacks ` +
      "by default. Add that to the deno run, install or compile line, or for deno task put it in " +
      "KGAUGE_ALLOW. tools/task adds it by itself",
  );
}
