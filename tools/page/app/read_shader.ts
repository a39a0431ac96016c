import { InputError } from "../../../wgsl/read/errors.ts";
import { reflect, type Reflection } from "../../../wgsl/read/reflect.ts";
import { WgslError } from "../../../wgsl/read/syntax/error.ts";
import { preprocess } from "../../../wgsl/read/template/preprocess.ts";

/** What `read` gives, unless the text that it reads has a fault, as it has while being typed. */
export function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof WgslError || error instanceof InputError)) throw error;
  }
}

/** What a shader declares, if it can be read. */
export function readShader(code: string): Reflection | undefined {
  return unlessUnreadable(() => reflect(preprocess(code, {})));
}
