function scaled(value: number, base: number, units: readonly string[]): string {
  let index = 0;
  for (; value >= 999.5 && index < units.length - 1; index++) value /= base;
  return `${formatNumber(value)} ${units[index]}`;
}

/** Three significant digits, or all the whole ones. */
export function formatNumber(value: number): string {
  return Math.abs(value) >= 99.95 || value === 0 ? value.toFixed(0) : value.toPrecision(3);
}

/** A duration such as `46.1 µs`. */
export function formatTime(nanoseconds: number): string {
  return scaled(nanoseconds, 1000, ["ns", "µs", "ms", "s"]);
}

/** A size such as `128 MiB`. */
export function formatBytes(bytes: number): string {
  return bytes < 1000 ? `${bytes} B` : scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
}

/** A count such as `8192` or `33.6 M`. */
export function formatCount(count: number): string {
  return count < 1e5 ? count.toFixed(0) : scaled(count, 1000, ["", "k", "M", "G", "T"]);
}

/** A share such as `97%`. */
export function formatPercent(share: number, digits = 0): string {
  return `${(100 * share).toFixed(digits)}%`;
}

/** A share with two digits if it is small, such as `4.2%`. */
export function formatShare(share: number): string {
  return formatPercent(share, share < 0.0995 ? 1 : 0);
}

/** A count with its noun, such as `1 case` or `2 cases`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
