import { type Format, ulp } from "./floats.ts";
import type { Want } from "./want.ts";

/**
 * One element of A·B + C: exact for integers. In floats the terms may be added in any order, and
 * each of the products and sums may be off by one unit in the last place of the largest possible.
 */
export function productElement(
  row: readonly number[],
  column: readonly number[],
  addend: number,
  format?: Format,
): Want {
  let [sum, size] = [addend, Math.abs(addend)];
  for (let k = 0; k < row.length; k++) {
    sum += row[k] * column[k];
    size += Math.abs(row[k] * column[k]);
  }
  if (!format) return sum | 0;
  const error = 2 * row.length * ulp(format, size);
  return { low: sum - error, high: sum + error };
}
