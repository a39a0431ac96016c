/** Every combination of the parameters' values. The last parameter changes fastest. */
export function combinations<V>(
  space: Readonly<Record<string, readonly V[]>>,
): Record<string, V>[] {
  return Object.entries(space).reduce<Record<string, V>[]>(
    (partial, [name, values]) =>
      partial.flatMap((point) => values.map((value) => ({ ...point, [name]: value }))),
    [{}],
  );
}
