const CELL_ID = /^(.*)@workgroupSize=(\d+),workgroups=(\d+|cover)$/s;

/** Where a result lies in a sweep. */
export interface CellPlace {
  /** The id of the case and variant that were swept. */
  kernel: string;
  /** The workgroup size. */
  size: string;
  /** The number of workgroups, or `cover`. */
  count: string;
}

/** The place that a result's id names, if it is a sweep's. */
export function parseCellId(id: string): CellPlace | undefined {
  const [, kernel, size, count] = CELL_ID.exec(id) ?? [];
  return kernel === undefined ? undefined : { kernel, size, count };
}
