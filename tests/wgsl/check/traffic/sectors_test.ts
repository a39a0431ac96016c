import assert from "node:assert/strict";
import { Tally } from "../../../../wgsl/check/traffic/counts.ts";
import { Sectors } from "../../../../wgsl/check/traffic/sectors.ts";
import { NO_OFFSET } from "../../../../wgsl/run/log.ts";
import { seededRandom } from "../../../../wgsl/run/sampling.ts";

Deno.test("a request costs the sectors of its distinct bytes, in any order of lanes", () => {
  const random = seededRandom(1);
  const pick = (...choices: number[]) => choices[Math.floor(random() * choices.length)];
  for (let round = 0; round < 1000; round++) {
    const [size, shift, lanes] = [pick(2, 4, 12, 16, 32, 80), pick(0, 8), pick(4, 32, 128)];
    const [stride, period] = [pick(0, 2, size, -size, 32, 36, -64, 512), pick(3, 16, 128, 128)];
    const [scatter, idle, base] = [pick(0, 0, 200), pick(0, 0.3), 2 ** 16 + pick(0, 4, 30)];
    const offsets = Int32Array.from({ length: lanes }, (_, lane) => {
      const offset = base + lane % period * stride + 2 * Math.floor(random() * scatter);
      return random() < idle ? NO_OFFSET : offset;
    });
    const bytes = new Set<number>();
    for (const offset of offsets) {
      for (let i = 0; i < size && offset !== NO_OFFSET; i++) bytes.add(offset + shift + i);
    }
    const [sectors, tally] = [new Sectors(2 ** 18), new Tally()];
    sectors.charge(tally, offsets, shift, size);
    assert.deepEqual(
      [tally.transactions, tally.ideal, sectors.distinctBytes()],
      [new Set(Array.from(bytes, (it) => it >> 5)).size, Math.ceil(bytes.size / 32), bytes.size],
      `${size} bytes, ${shift} past ${offsets}`,
    );
  }
});
