import type { Check } from "../../wgsl/check/check.ts";

/** Notes which words of each storage variable and texture a run on the CPU reads and writes. */
export class TouchedBytes implements Check {
  /** A flag for each word. */
  readonly #reads = new Map<string, Uint8Array>();
  readonly #writes = new Map<string, Uint8Array>();

  watch(): ReturnType<Check["watch"]> {
    return {
      access: ({ access }, { variable: { name, space }, size }) => {
        if (space !== "storage" && space !== "handle") return undefined;
        const isStore = access === "write" || access === "atomic store";
        const all = isStore ? this.#writes : this.#reads;
        const words = all.get(name) ?? new Uint8Array(Math.ceil(size / 4));
        all.set(name, words);
        return (offset, length) => {
          for (let word = offset >> 2; 4 * word < offset + length; word++) words[word] = 1;
        };
      },
    };
  }

  /** The variables that the shader has a way to read, whether or not this run did. */
  get readable(): string[] {
    return [...this.#reads.keys()];
  }

  /** The bytes read and the bytes written, together. `scale` extends a sample to its whole launch. */
  total(scale: number): number {
    return [...this.#reads.values(), ...this.#writes.values()].reduce((bytes, words) => {
      let count = 0;
      for (let word = 0; word < words.length; word++) count += words[word];
      return bytes + 4 * Math.min(Math.round(count * scale), words.length);
    }, 0);
  }
}
