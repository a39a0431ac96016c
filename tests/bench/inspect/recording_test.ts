import assert from "node:assert/strict";
import { acceptedText, parseAccepted } from "../../../bench/inspect/accepted.ts";
import { judgeRecording } from "../../../bench/inspect/inspection.ts";
import { indexOf } from "../../../bench/inspect/kernels.ts";
import { Recorder } from "../../../bench/inspect/record/recorder.ts";
import type { RecordingEntry } from "../../../bench/inspect/recording.ts";
import { inspect } from "../../../bench/inspect/mod.ts";
import { Gpu } from "../../../kernels/mod.ts";
import { program, shader, X, Y } from "./support.ts";

const STRAY = "fail, error out-of-bounds 2";
const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ, INDIRECT } = GPUBufferUsage;

Deno.test("a call's inputs are taken in the middle of a pass, and the results are unchanged", async () => {
  const { device, buffer, kernel, submit, finish } = await program();
  const [x, index, y] = [
    buffer([1, 2, 3, 4]),
    buffer([0, 0, 0, 0]),
    buffer([0, 0, 0, 0], STORAGE | COPY_SRC),
  ];
  const [copy, scatter] = [shader(X + Y, "y[i] = x[i];"), shader(X + Y, "y[u32(x[i])] = 7.0;")]
    .map((code, at) => kernel(["copy", "scatter"][at], code));
  const inside = kernel("inside", shader(X + Y, "y[i] = x[i] - 1.0;"));
  submit((pass) => {
    copy(pass, [x, index]);
    scatter(pass, [index, buffer([0, 0, 0, 0])]);
    inside(pass, [x, index]);
    copy(pass, [index, y]);
  });
  const staging = device.createBuffer({ size: 16, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(y, 0, staging, 0, 16);
  device.queue.submit([encoder.finish()]);
  for (const it of [x, index]) it.destroy();
  await staging.mapAsync(GPUMapMode.READ);
  assert.deepEqual([...new Float32Array(staging.getMappedRange())], [0, 1, 2, 3]);
  assert.equal(x.usage, STORAGE | COPY_DST);
  const { summary, results, gaps } = await finish();
  assert.deepEqual(summary, { copy: "pass", scatter: STRAY, inside: "pass" });
  assert.deepEqual([results.map(({ calls }) => calls), gaps], [[2, 1, 1], undefined]);
  assert.match(results[1].findings![0].caller!, /inspect\/support\.ts:\d+:\d+$/);
});

Deno.test("a window is judged by its own size, and not by its buffer's", async () => {
  const { buffer, kernel, submit, finish } = await program();
  const pool = buffer(Array(192).fill(1));
  const both = `${X.replace("storage", "storage, read_write")}${Y}`;
  const window = (offset: number, size: number) => ({ buffer: pool, offset, size });
  submit((pass) => {
    kernel("fits", shader(both, "y[i] = x[i];"))(pass, [window(256, 16), window(512, 16)]);
    kernel("short", shader(both, "y[i] = -x[i];"))(pass, [window(256, 16), window(512, 12)]);
  });
  assert.deepEqual((await finish()).summary, { fits: "pass", short: STRAY });
});

Deno.test("an indirect call has the grid that the GPU wrote", async () => {
  const { device, buffer, kernel, submit, finish } = await program();
  const grid = buffer(new Uint32Array(5), STORAGE | INDIRECT);
  const count = kernel(
    "count",
    shader(Y.replace("f32", "u32"), "y[i + 1u] = select(1u, 2u, i == 0u);"),
  );
  const fill = kernel("fill", shader(Y, "y[i] = 1.0;"));
  submit((pass) => {
    count(pass, [undefined, grid]);
    fill(pass, [undefined, buffer([0, 0, 0, 0])]);
    pass.dispatchWorkgroupsIndirect(grid, 4);
  });
  await device.queue.onSubmittedWorkDone();
  assert.deepEqual((await finish()).summary, { count: "pass", fill: STRAY });
});

Deno.test("among many calls, those with the extreme grids and uniforms are checked", async () => {
  const { device, buffer, kernel, submit, finish } = await program();
  const [y, n] = [buffer(Array(200).fill(0)), buffer(new Uint32Array(1), UNIFORM)];
  const code = shader(
    `@group(0) @binding(0) var<uniform> n: u32; ${Y}`,
    "if i == 0u { y[n - 1u] = 1.0; }",
  );
  const [grown, most, least] = [shader(Y, "y[i] = 1.0;"), code, `${code} `]
    .map((it, at) => kernel(["grown", "most", "least"][at], it));
  for (let call = 1; call <= 51; call++) submit((pass) => grown(pass, [undefined, y], call));
  for (const [run, odd] of [[most, 201], [least, 0]] as const) {
    for (let call = 0; call < 60; call++) {
      device.queue.writeBuffer(n, 0, Uint32Array.of(call === 47 ? odd : 1 + call * 37 % 200));
      submit((pass) => run(pass, [n, y]));
    }
  }
  const { summary, results } = await finish();
  assert.deepEqual(summary, { grown: STRAY, most: STRAY, least: STRAY });
  // The first 32, and the largest.
  assert.equal(results[0].sanitized!.of, 32 * 33 / 2 + 51);
});

Deno.test("an extreme is found among grids that the GPU reads, and uniforms that are written late", async () => {
  const { device, buffer, kernel, submit, finish } = await program();
  const y = buffer(Array(200).fill(0));
  const [n, grid] = [buffer(new Uint32Array(1), UNIFORM), buffer(new Uint32Array(3), INDIRECT)];
  const uniform = `@group(0) @binding(0) var<uniform> n: u32; ${Y}`;
  const late = kernel("late", shader(uniform, "if i == 0u { y[n] = 1.0; }"));
  const indirect = kernel("indirect", shader(Y, "y[i] = 1.0;"));
  for (let call = 0; call < 60; call++) {
    submit((pass) => {
      late(pass, [n, y]);
      indirect(pass, [undefined, y], grid);
      device.queue.writeBuffer(n, 0, Uint32Array.of(call === 47 ? 200 : 1 + call));
      device.queue.writeBuffer(grid, 0, Uint32Array.of(call === 47 ? 51 : call % 50, 1, 1));
    });
    await device.queue.onSubmittedWorkDone();
  }
  assert.deepEqual((await finish()).summary, { late: STRAY, indirect: STRAY });
});

Deno.test("explaining counts a kernel's accesses, and notes those that waste", async () => {
  const { buffer, kernel, submit, finish } = await program();
  const code = shader(X + Y, "y[i] = x[32u * i];").replace("size(4)", "size(64)");
  const [x, y] = [2 ** 15, 2 ** 10].map((length) => buffer(Array(length).fill(1)));
  submit((pass) => kernel("strided", code)(pass, [x, y], 16));
  const { summary, results: [result] } = await finish({ explain: {} });
  assert.deepEqual(summary, { strided: "pass, note uncoalesced 2" });
  const { requests, transactions, ideal } = result.accesses!.find((it) => it.variable === "x")!;
  assert.deepEqual([requests, transactions, ideal, result.code], [32, 1024, 128, code]);
  assert.match(result.diagnosis!, /its likeliest limit/);
});

Deno.test("textures are checked, with their rows unpadded", async () => {
  const { device, buffer, kernel, submit, finish } = await program();
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const texture = device.createTexture({ size: [3, 2], format: "r8uint", usage });
  device.queue.writeTexture({ texture }, Uint8Array.of(0, 9, 9, 1, 2, 3), { bytesPerRow: 3 }, [
    3,
    2,
  ]);
  const image = `@group(0) @binding(0) var image: texture_2d<u32>; ${Y}`;
  const row = (at: number) =>
    shader(image, `if i < 3u { y[textureLoad(image, vec2(i, ${at}u), 0).x] = 1.0; }`);
  submit((pass) => {
    for (const at of [0, 1]) {
      kernel(`row${at}`, row(at))(pass, [texture.createView(), buffer([0, 0, 0, 0])]);
    }
  });
  assert.deepEqual((await finish()).summary, { row0: STRAY, row1: "pass" });
});

Deno.test("ids come from labels and order, and filters choose among them", async () => {
  const { buffer, kernel, submit, finish } = await program(["a/b"]);
  const code = shader(`override k = 1.0; ${Y}`, "y[i] = k;");
  submit((pass) => {
    for (
      const [label, k] of [["other", 1], ["a/b", 1], ["other", 3], ["a/b", 2], ["a/b", 1]] as const
    ) {
      kernel(label, code, { k })(pass, [undefined, buffer([0, 0, 0, 0])]);
    }
  });
  const { results } = await finish();
  assert.deepEqual(results.map(({ id, calls }) => [id, calls]), [
    ["inspect/a-b/main/yours", 2],
    ["inspect/a-b/main#2/yours", 1],
  ]);
});

Deno.test("commands that WebGPU refuses are unchecked, and never pass", async () => {
  const { buffer, kernel, submit, finish } = await program();
  submit((pass) => kernel("huge", shader(Y, "y[0] = 1.0;"))(pass, [undefined, buffer([0])], 1e6));
  const [{ status, reason }] = (await finish({ isValid: false })).results;
  assert.deepEqual([status, reason], [
    "unchecked",
    "WebGPU refused the program's commands as invalid",
  ]);
});

Deno.test("render passes are counted, and a device that ran no kernel is refused", async () => {
  const { device, buffer, kernel, submit, finish } = await program();
  const usage = GPUTextureUsage.RENDER_ATTACHMENT;
  const view = device.createTexture({ size: [1, 1], format: "rgba8unorm", usage }).createView();
  const encoder = device.createCommandEncoder();
  encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }] })
    .end();
  device.queue.submit([encoder.finish()]);
  await assert.rejects(
    inspect(await (await navigator.gpu.requestAdapter())!.requestDevice()).finish(),
    /no kernel/,
  );
  submit((pass) =>
    kernel("fill", shader(Y, "y[i] = 1.0;"))(pass, [undefined, buffer([0, 0, 0, 0])])
  );
  assert.deepEqual((await finish()).gaps, ["1 render pass was run untouched, and not checked"]);
});

Deno.test("an accepted finding survives edits elsewhere, and a new one still fails", async () => {
  const run = async (body: string, text?: string) => {
    const { buffer, kernel, submit, finish } = await program();
    submit((pass) => kernel("k", shader(Y, body))(pass, [undefined, buffer([0, 0, 0, 0])]));
    return await finish({ accepted: text ? parseAccepted(text, "file") : [] });
  };
  const text = acceptedText([], (await run("y[i + 4u] = 1.0;")).results);
  assert.equal(
    (await run("y[i] = 2.0;\n  y[i + 4u] = 1.0;", text)).summary.k,
    "pass, note out-of-bounds 3",
  );
  assert.match((await run("y[i + 5u] = 2.0;\ny[i + 4u] = 1.0;", text)).summary.k, /^fail/);
  assert.throws(() => parseAccepted('{"format":2,"accepted":[]}', "file"), /format 1/);
});

Deno.test("a right kernel is timed, with the bytes that it touches", async () => {
  const { buffer, kernel, submit, finish } = await program();
  const [x, y] = [buffer(Array(1000).fill(1)), buffer(Array(1000).fill(0))];
  const [copy, add] = [
    kernel("copy", shader(X + Y, "y[i] = x[i];")),
    kernel("add", shader(X + Y, "y[i] += x[0];")),
  ];
  submit((pass) => [copy, copy, copy, add].forEach((it) => it(pass, [x, y], 2)));
  using gpu = await Gpu.open({ serial: true });
  const { results } = await finish({ gpu });
  assert.deepEqual(results.map(({ status, bytes, reason }) => [status, bytes, reason]), [
    ["pass", 64, undefined],
    ["pass", 68, undefined],
  ]);
  assert.equal(results[0].totalNs, 3 * results[0].medianNs!);
});

Deno.test("outputs that the CPU does not give are a mismatch", async () => {
  const { device, buffer, kernel, submit } = await program();
  const recording = new Map<string, RecordingEntry>();
  const recorder = new Recorder(device, recording);
  submit((pass) => kernel("k", shader(Y, "y[i] = 2.0;"))(pass, [undefined, buffer([0, 0, 0, 0])]));
  await recorder.stop();
  const call = recording.values().find((it) => it.kind === "call")!;
  new Float32Array(call.after.y.buffer)[3] = 5;
  const { results: [{ findings }] } = await judgeRecording(indexOf(recording));
  assert.deepEqual(findings!.map(({ kind, severity }) => [kind, severity]), [[
    "mismatch",
    "warning",
  ]]);
  assert.match(findings![0].message, /^y\[3\] is 5 on the GPU, but 2 on the CPU/);
  device.destroy();
});

Deno.test("a uniform that seems never to change hides no faulty call", async () => {
  const { device, buffer, kernel, submit, finish } = await program();
  const code = shader(`@group(0) @binding(0) var<uniform> at: f32; ${Y}`, "y[u32(at) + i] = 1.0;");
  const [copied, late, stepped, dropped] = ["copied", "late", "stepped", "dropped"].map((name) => {
    const [run, at] = [kernel(name, `${code}// ${name}`), buffer([0], UNIFORM | STORAGE)];
    const resources = [at, buffer([0, 0, 0, 0])];
    return {
      at,
      call: (pass: GPUComputePassEncoder) => run(pass, resources),
      write: (value: number) => device.queue.writeBuffer(at, 0, Float32Array.of(value)),
    };
  });
  const step = kernel("step", shader(Y, "if i == 0 { y[0] += 1.0; }"));
  for (const value of [0, 1]) {
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer([value], COPY_SRC), 0, copied.at, 0, 4);
    device.queue.submit([encoder.finish()]);
    dropped.write(value);
    if (value) dropped.call(device.createCommandEncoder().beginComputePass());
    submit((pass) => {
      for (const it of [copied, late, stepped, dropped]) it.call(pass);
      step(pass, [undefined, stepped.at]);
      late.write(value);
    });
  }
  assert.deepEqual((await finish()).summary, {
    ...{ copied: STRAY, late: STRAY, stepped: STRAY },
    ...{ dropped: "unchecked", step: "pass" },
  });
});
