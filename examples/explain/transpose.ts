/** The reference for the transposes. */
export default function transpose({ x }: { x: Float64Array }): { y: Float64Array } {
  const side = Math.sqrt(x.length);
  return { y: x.map((_, i) => x[i % side * side + Math.floor(i / side)]) };
}
