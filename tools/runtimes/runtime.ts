import { describeDevice } from "../../kernels/runtime/device/device_info.ts";
import { InputError } from "../../kernels/runtime/mod.ts";

/** The WebGPU implementations that `--on` takes. */
export const RUNTIMES = ["deno", "dawn", "chrome", "firefox"] as const;

export type RuntimeName = typeof RUNTIMES[number];

/** A WebGPU implementation that has been started. */
export interface Connection {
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

/**
 * The name of the card that every runtime should find: Deno's, unless that is a software renderer
 * or the user chose one. Deno may still reach a card then, through OpenGL.
 */
export async function expectedCard(): Promise<string | undefined> {
  const drivers = Deno.env.get("VK_DRIVER_FILES") ?? Deno.env.get("VK_ICD_FILENAMES");
  const isSoftware = (file: string): boolean => /(lvp|swiftshader)[^\\/]*$/.test(file);
  if (drivers?.split(Deno.build.os === "windows" ? ";" : ":").every(isSoftware)) return undefined;
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  const device = adapter && describeDevice(adapter.info);
  return device && !device.software ? device.name : undefined;
}
