/** The part of a page's `document` that tells whether its tab is shown. */
interface PageDocument extends EventTarget {
  readonly hidden: boolean;
}

const LONGEST_TURN_MS = 50;

let turnStart = 0;

/** Waits at least this long. */
export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Between long pieces of CPU work, lets a page draw and a signal arrive. */
export async function letEventsRun(signal?: AbortSignal): Promise<void> {
  if (performance.now() - turnStart > LONGEST_TURN_MS) {
    await sleep(0);
    turnStart = performance.now();
  }
  signal?.throwIfAborted();
}

/**
 * Runs `work` once the tab is shown, and says whether it stayed shown. A browser gives a hidden tab
 * less of the GPU and delays its events, so no time from one counts.
 */
export async function whileShown<T>(
  work: () => Promise<T>,
  signal?: AbortSignal,
): Promise<{ value: T; wasShown: boolean }> {
  const page = (globalThis as { document?: PageDocument }).document;
  while (page?.hidden) {
    await sleep(100);
    signal?.throwIfAborted();
  }
  let wasShown = true;
  const onChange = (): void => void (wasShown = false);
  page?.addEventListener("visibilitychange", onChange);
  try {
    return { value: await work(), wasShown };
  } finally {
    page?.removeEventListener("visibilitychange", onChange);
  }
}
