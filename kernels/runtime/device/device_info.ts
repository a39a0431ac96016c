/** What a device says of itself. */
export interface DeviceInfo {
  /** The card's name as its driver gives it, or its maker and family where a browser hides that. */
  name: string;
  /** The maker's name or PCI id. */
  vendor: string;
  /** Whether the device is a renderer that runs on the CPU. */
  software: boolean;
}

type AdapterInfo = Pick<
  GPUAdapterInfo,
  "vendor" | "architecture" | "device" | "description" | "isFallbackAdapter"
>;

const SOFTWARE = /llvmpipe|lavapipe|swiftshader|basic.render|\bwarp\b|\bsoftware\b/i;

/** Words of card names that are neither capitalised nor, like short words, all in capitals. */
const SPELLINGS = "NVIDIA GeForce SwiftShader PCIe RADV Ti Pro Max Arc Ada Xe SUPER".split(" ");

function spelled(word: string): string {
  const known = SPELLINGS.find((it) => it.toLowerCase() === word);
  if (known) return known;
  if (word.length <= 3 || /\d/.test(word)) return word.toUpperCase();
  return word[0].toUpperCase() + word.slice(1);
}

/** Dawn gives "NVIDIA H100 80GB HBM3" as "nvidia-h100-80gb-hbm3". This undoes that. */
function fromIdentifier(identifier: string): string {
  const lavapipe = /^llvmpipe-llvm-([\d-]+)-(\d+)-bits/.exec(identifier);
  if (lavapipe) return `llvmpipe (LLVM ${lavapipe[1].replaceAll("-", ".")}, ${lavapipe[2]} bits)`;
  return identifier.split("-").filter(Boolean).map(spelled).join(" ")
    .replace(/ (R|TM)\b/g, "($1)")
    .replace(/RADV .*/, "($&)");
}

function nameOf({ vendor, architecture, device, description }: AdapterInfo): string {
  // Deno and Chrome put a PCI id in `device`. Dawn puts the card there, and describes the driver.
  if (device && Number.isNaN(Number(device))) return fromIdentifier(device);
  return description || `${vendor} ${architecture}`.trim() || "unnamed adapter";
}

/** The same name and kind for one card, under every WebGPU that tells them. */
export function describeDevice(adapter: AdapterInfo): DeviceInfo {
  const name = nameOf(adapter);
  const software = adapter.isFallbackAdapter || SOFTWARE.test(`${name} ${adapter.architecture}`);
  return { name, vendor: adapter.vendor, software };
}

/** Whether two names are one card's. Dawn drops case and punctuation, so those do not count. */
export function sameDeviceName(first: string, second: string): boolean {
  const bare = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return bare(first) === bare(second);
}

/** Whether `device` is of Deno's own WebGPU, and not of another that Deno has loaded. */
export function isDenos(device: GPUDevice): boolean {
  return Boolean(globalThis.navigator?.userAgent.startsWith("Deno")) && device instanceof GPUDevice;
}
