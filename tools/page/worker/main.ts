/**
 * The page's worker. It does one request and is then ended, so that the tab stays responsive, and
 * Stop works even within a reference that never returns.
 *
 * @module
 */

import "../polyfills.ts";
import type { Failure, TaskRequest, WorkerReply } from "../messages.ts";
import { describe, perform } from "./tasks.ts";

function send(reply: WorkerReply): void {
  postMessage(reply);
}

addEventListener("message", async ({ data: request }: MessageEvent<TaskRequest>) => {
  try {
    if (request.kind === "describe") {
      return send({ kind: "described", description: await describe() });
    }
    await perform(request.task, request.from, send);
    send({ kind: "finished" });
  } catch (error) {
    const { name = "Error", message = String(error), file, line, column } =
      (error ?? {}) as Failure;
    send({ kind: "failed", failure: { name, message, file, line, column } });
  }
});
