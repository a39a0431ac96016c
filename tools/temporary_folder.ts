import { rmSync } from "node:fs";
import { beforeExit } from "./interrupt.ts";

/** Waits for its input to close. It then kills any process group that it was told of, and removes `$1`. */
const JANITOR = 'read pid && { read _; kill -s KILL -- "-$pid"; }; sleep 1; rm -rf "$1"';

/**
 * A private folder that is removed when it is disposed of or the process exits. Except on Windows,
 * a shell sees to that even if the process is killed. It needs the permission to run programs.
 */
export class TemporaryFolder implements Disposable {
  readonly path: string = Deno.makeTempDirSync({ prefix: "kgauge-" });
  /** What must end before the folder goes may be added. */
  readonly owned: DisposableStack = new DisposableStack();
  readonly #janitor?: WritableStreamDefaultWriter<Uint8Array>;

  constructor() {
    const { path, owned } = this;
    // A process that has just been killed may still add a file, or on Windows hold one.
    owned.defer(() => rmSync(path, { recursive: true, force: true, maxRetries: 10 }));
    owned.use(beforeExit(() => owned.dispose()));
    if (Deno.build.os === "windows") return;
    const shell = new Deno.Command("/bin/sh", {
      args: ["-c", JANITOR, "kgauge", path],
      detached: true,
      stdin: "piped",
      stdout: "null",
      stderr: "null",
    }).spawn();
    this.#janitor = shell.stdin.getWriter();
    owned.defer(() => {
      shell.kill("SIGKILL");
      this.#janitor!.close().catch(() => {});
    });
  }

  /** Has a process group ended too, should this process be killed. */
  async killWith(pid: number): Promise<void> {
    await this.#janitor?.write(new TextEncoder().encode(`${pid}\n`));
  }

  [Symbol.dispose](): void {
    this.owned.dispose();
  }
}
