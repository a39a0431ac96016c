import { InputError } from "../kernels/runtime/mod.ts";

/** The system's refusal as an error that says what was tried. Any other error stays as it is. */
export function asInputError(attempt: string, error: unknown): unknown {
  const cause = error instanceof Error && /^(.*) \(os error \d+\)/.exec(error.message)?.[1];
  return cause ? new InputError(`cannot ${attempt}: ${cause}`, { cause: error }) : error;
}

/** Runs file operations, turning the system's refusal into an error that says what was tried. */
export async function withFileErrors<T>(attempt: string, operations: () => Promise<T>): Promise<T> {
  try {
    return await operations();
  } catch (error) {
    throw asInputError(attempt, error);
  }
}
