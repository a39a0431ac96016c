import assert from "node:assert/strict";
import { sameDeviceName } from "../../../kernels/runtime/mod.ts";
import { describeDevice } from "../../../kernels/runtime/device/device_info.ts";
import { tuningFor } from "../../../kernels/runtime/device/tuning_file.ts";
import { openTestGpu } from "../../support/gpu.ts";

const HIDDEN = { vendor: "", architecture: "", device: "", description: "" };

function describe(told: Partial<GPUAdapterInfo>) {
  return describeDevice({ ...HIDDEN, isFallbackAdapter: false, ...told });
}

function asDawnTellsIt(name: string) {
  return describe({ device: name.toLowerCase().replace(/\W+/g, "-"), description: "NVIDIA: 580" });
}

Deno.test("a card has one name under Deno, Dawn and Chrome", () => {
  for (
    const name of [
      "NVIDIA H100 80GB HBM3",
      "NVIDIA GeForce GTX 1660 Ti",
      "Apple M2 Pro",
      "AMD Radeon RX 7900 XTX (RADV NAVI31)",
      "Intel(R) Arc(TM) A770 Graphics",
      "llvmpipe (LLVM 23.1.1, 256 bits)",
    ]
  ) {
    assert.equal(describe({ device: "9008", description: name }).name, name);
    assert.equal(describe({ device: "0x2330", description: name }).name, name);
    assert.equal(asDawnTellsIt(name).name, name);
  }
  assert.ok(sameDeviceName(asDawnTellsIt("Mali-G78").name, "Mali-G78"));
  assert.ok(!sameDeviceName("NVIDIA H100", "NVIDIA H200"));
  assert.equal(describe({ vendor: "apple", architecture: "metal-3" }).name, "apple metal-3");
  assert.equal(describe({}).name, "unnamed adapter");
});

Deno.test("a software renderer is known by any of its signs", () => {
  for (
    const told of [
      { vendor: "google", architecture: "swiftshader" },
      { device: "llvmpipe-llvm-23-1-1-256-bits-" },
      { device: "microsoft-basic-render-driver" },
      { isFallbackAdapter: true },
    ]
  ) assert.equal(describe(told).software, true);
  assert.equal(asDawnTellsIt("NVIDIA H200").software, false);
});

Deno.test("a tuning file applies under the card's name or its adapter's description", () => {
  const device = { name: "Mali G78" };
  const file = (name: string) => ({ format: 1, device: { name }, kernels: { k: { launch: {} } } });
  for (const name of ["Mali-G78", "Arm: 44.0"]) {
    assert.deepEqual(tuningFor(device, file(name), "Arm: 44.0"), { k: {} });
  }
  assert.throws(() => tuningFor(device, file("Mali-G77"), "Arm: 44.0"), /another device/);
});

Deno.test("tiles are listed just when subgroup matrices are in use", async () => {
  using gpu = await openTestGpu();
  assert.equal(gpu.subgroupMatrixConfigs.length > 0, gpu.features.has("subgroup-matrix"));
  for (const feature of ["subgroup-matrix", "subgroups"] as const) {
    using plain = await openTestGpu({ without: [feature] });
    assert.deepEqual(plain.subgroupMatrixConfigs, []);
    assert.ok(!plain.features.has("subgroup-matrix"));
  }
});
