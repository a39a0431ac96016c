import { describeDevice } from "../../kernels/runtime/device/device_info.ts";
import { NoGpuError } from "../../kernels/runtime/mod.ts";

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

/** Refuses a software renderer that a runtime fell back to on a machine with a card. */
export async function assertNoFallback(
  runtime: string,
  { name, software }: { name: string; software: boolean },
): Promise<void> {
  const card = software && await expectedCard();
  if (!card) return;
  throw new NoGpuError(
    `${runtime} found only the software renderer ${name}, though this machine has ${card}. ` +
      `Update ${runtime} and the GPU's driver. To use software on purpose, set VK_DRIVER_FILES ` +
      "to lavapipe's lvp_icd file",
  );
}
