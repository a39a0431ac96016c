import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { outcomeOf, ROOT, temporaryFolder } from "../../support/cli.ts";

const PAGE = Deno.readTextFileSync(`${ROOT}docs/tutorial.md`);

/** A software renderer would take minutes over the tutorial's size. */
const COMMANDS = Array.from(
  PAGE.matchAll(/```sh\n(.* --op matmul.*)\n```/g),
  ([, command]) => `${command.replace("1024x1024x1024", "40x50x30")} --timing-repeats 8`,
);
const WORKFLOW = /```yaml\n([^`]*)/.exec(PAGE)![1];

/** The workflow's steps that run on any runner. */
const STEPS = Array.from(WORKFLOW.matchAll(/run: \|\n((?: {10}.*\n)+)/g), ([, script]) => script);

Deno.test("the tutorial's commands do what it says", async (test) => {
  using folder = temporaryFolder();
  cpSync(`${ROOT}examples/matmul`, folder.path, { recursive: true });
  const shell = (script: string) => {
    const kgauge = `kgauge() { "$DENO" run -q -P -c "$ROOT/deno.json" "$ROOT/tools/cli.ts" "$@"; }`;
    return outcomeOf(
      new Deno.Command("bash", {
        args: ["-ec", `${kgauge}\n${script.replaceAll("deno run -RWE kgauge.js", "kgauge")}`],
        cwd: folder.path,
        env: {
          DENO: Deno.execPath(),
          ROOT,
          RUNNER_TEMP: "temp",
          GITHUB_STEP_SUMMARY: "summary.md",
        },
        stdout: "piped",
        stderr: "piped",
      }).spawn(),
    );
  };
  const expected: [number, RegExp][] = [
    [0, /[45] passed, 0 failed/],
    [
      0,
      /strided: .*uncoalesced access.*naive: .*lack of reuse.*strided.wgsl:17:12: note: uncoalesced/s,
    ],
    [1, /racy.wgsl:25:14: error: race: .*left.* line 21; no workgroupBarrier/],
    [0, /TILE=(8|16|32), .*[34] passed, 0 failed/s],
    [0, /tiled takes [\d.]+× \([\d.]+–[\d.]+\) the time of naive/],
  ];
  assert.equal(COMMANDS.length, expected.length);
  for (const [index, [status, output]] of expected.entries()) {
    await test.step(COMMANDS[index], async () => {
      const { code, stdout, stderr } = await shell(COMMANDS[index]);
      assert.equal(code, status, stderr);
      assert.match(stdout, output);
    });
  }

  const commit = "git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m";
  const gateAfter = async (change: string) => {
    const start = `rm -rf temp summary.md; mkdir temp; ${change}; git add *.*l; ${commit} change`;
    const { code } = await shell([start, ": > summary.md", ...STEPS].join("\n"));
    return { code, summary: await Deno.readTextFile(`${folder.path}/summary.md`) };
  };
  assert.equal(STEPS.length, 2);
  await shell(`git init -q; ${commit} first`);
  await test.step("the gate passes the change that adds it", async () => {
    const { code, summary } = await gateAfter("true");
    assert.equal(code, 0);
    assert.match(summary, /nothing was compared/);
  });
  await test.step("the gate judges no time from a software renderer", async () => {
    const { code, summary } = await gateAfter("echo >> naive.wgsl");
    const { device } = JSON.parse(await Deno.readTextFile(`${folder.path}/temp/new.json`));
    assert.match(summary, device.software ? /not timed: on a software/ : /Geometric mean/);
    assert.doesNotMatch(summary, /failing|removed/);
    if (device.software) assert.equal(code, 0);
  });
  await test.step("the gate stops a change that adds traffic", async () => {
    const { code, summary } = await gateAfter("cp strided.wgsl naive.wgsl");
    assert.equal(code, 1);
    assert.match(summary, /more traffic: storage sectors grew|slower/);
  });
  await test.step("the gate stops a change that no longer runs a case", async () => {
    const { code, summary } = await gateAfter("sed -i.old s/40x50x30/40x50x31/ suite.toml");
    assert.equal(code, 1);
    assert.match(summary, /removed/);
  });
  await test.step("the gate stops a change that drops the barrier", async () => {
    assert.equal((await gateAfter("cp racy.wgsl tiled.wgsl")).code, 1);
  });
});

Deno.test("actionlint accepts the tutorial's workflow", async () => {
  const child = new Deno.Command("actionlint", {
    args: ["-"],
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  await new Blob([WORKFLOW]).stream().pipeTo(child.stdin);
  assert.deepEqual(await outcomeOf(child), { code: 0, stdout: "", stderr: "" });
});

Deno.test("the fix is the barrier alone", async () => {
  const read = (name: string) => Deno.readTextFile(`${ROOT}examples/matmul/${name}.wgsl`);
  const withoutFix = (await read("tiled")).replace(
    / *\/\/ The next .*\n *workgroupBarrier\(\);\n/,
    "",
  );
  assert.equal(withoutFix, await read("racy"));
});
