/** How a path is written. */
export interface Rescue {
  target: string | 1;
  draft?: { path: string; mode?: number; inPlace: boolean };
}
