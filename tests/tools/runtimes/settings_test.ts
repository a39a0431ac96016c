import assert from "node:assert/strict";
import { backEndOf } from "../../../tools/commands/devices.ts";
import { toggleOptions } from "../../../tools/runtimes/dawn_toggles.ts";
import { kgauge } from "../../support/cli.ts";

Deno.test("only Deno outside Windows and macOS is taken to have fallen back to OpenGL", () => {
  const plain = new Set<never>();
  assert.equal(backEndOf("deno", plain, "linux"), "gl");
  assert.equal(backEndOf("deno", new Set(["f16"]), "linux"), "vulkan");
  assert.equal(backEndOf("deno", plain, "windows", ""), "dx12");
  assert.equal(backEndOf("deno", plain, "windows", "vulkan"), "vulkan");
  assert.equal(backEndOf("deno", plain, "darwin"), "metal");
  assert.equal(backEndOf("firefox", plain, "linux"), "vulkan");
});

Deno.test("the user's toggles override the default ones", () => {
  assert.equal(toggleOptions("")[1], "disable-dawn-features=timestamp_quantization");
  assert.deepEqual(toggleOptions("timestamp_quantization, -allow_unsafe_apis"), [
    "enable-dawn-features=vulkan_enable_f16_on_nvidia,timestamp_quantization",
    "disable-dawn-features=allow_unsafe_apis",
  ]);
});

Deno.test("--on refuses unknown runtimes, and lists where one is needed", async () => {
  for (const args of [["check", "safari"], ["check", "deno,"], ["peaks", "deno,dawn"]]) {
    const { code, stderr } = await kgauge([args[0], "--on", args[1]]);
    assert.equal(code, 2);
    assert.match(stderr, /must be one of deno, dawn, chrome, firefox/);
  }
});

Deno.test("a missing permission is named, and the other runtimes still run", async () => {
  const { code, stdout, stderr } = await kgauge(["devices", "--on", "dawn,chrome,deno", "--json"]);
  assert.equal(code, 2);
  assert.match(stderr, /--on dawn needs --allow-ffi,/);
  assert.match(stderr, /--on chrome needs --allow-run --allow-net=127.0.0.1,/);
  const [device, ...others] = JSON.parse(stdout).devices;
  assert.deepEqual([device.runtime, device.runtimeVersion, others], [
    "deno",
    Deno.version.deno,
    [],
  ]);
});
