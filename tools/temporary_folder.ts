import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { beforeExit } from "./interrupt.ts";

/** Waits for its input to close. It then kills any process group that it was told of, and removes `$1`. */
const CLEAN_UP = 'read pid && { read _; kill -s KILL -- "-$pid"; }; sleep 1; rm -rf "$1"';

/**
 * Makes a private folder that is removed when `owner` is disposed of, or the process exits. Except
 * on Windows, a shell sees to that even if the process is killed, and first ends the process group
 * that `killWith` names. It needs the permission to run programs.
 */
export function temporaryFolder(
  owner: DisposableStack,
): { path: string; killWith?(pid: number): Promise<void> } {
  // TMPDIR may be relative, and a program may change its folder.
  const path = resolve(Deno.makeTempDirSync({ prefix: "kgauge-" }));
  // A process that has just been killed may still add a file, or on Windows hold one.
  owner.defer(() => rmSync(path, { recursive: true, force: true, maxRetries: 10 }));
  owner.use(beforeExit(() => owner.dispose()));
  if (Deno.build.os === "windows") return { path };
  const shell = new Deno.Command("/bin/sh", {
    args: ["-c", CLEAN_UP, "kgauge", path],
    detached: true,
    stdin: "piped",
    stdout: "null",
    stderr: "null",
  }).spawn();
  const input = shell.stdin.getWriter();
  owner.defer(() => {
    shell.kill("SIGKILL");
    input.close().catch(() => {});
  });
  return { path, killWith: (pid) => input.write(new TextEncoder().encode(`${pid}\n`)) };
}
