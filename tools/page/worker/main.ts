// The page's worker. It does one request and is then ended, so that the tab stays responsive, and
// Stop works even within a reference that never returns.

import "../polyfills.ts";
import type { Failure, TaskRequest, WorkerReply } from "../messages.ts";
import { describe, perform } from "./tasks.ts";

async function answer(request: TaskRequest): Promise<WorkerReply> {
  try {
    if (request.kind === "describe") return { kind: "described", description: await describe() };
    await perform(request.task, request.from, (progress) => postMessage(progress));
    return { kind: "finished" };
  } catch (error) {
    const { name = "Error", message = String(error), file, line, column }: Failure = Object(error);
    return { kind: "failed", failure: { name, message, file, line, column } };
  }
}

addEventListener("message", async ({ data }) => postMessage(await answer(data)));
