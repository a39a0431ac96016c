/** What `map` has for `key`, which `make` gives the first time. Past `most`, the oldest is dropped. */
export function cached<K, V>(map: Map<K, V>, key: K, make: () => V, most = Infinity): V {
  if (!map.has(key)) map.set(key, make());
  if (map.size > most) map.delete(map.keys().next().value!);
  return map.get(key)!;
}

/** The index of the last item whose key is at most `most`, in a list that is sorted by that key. */
export function lastAtMost<T>(
  items: readonly T[],
  most: number,
  keyOf: (item: T) => number,
): number {
  let [low, high] = [0, items.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (keyOf(items[middle]) <= most) low = middle;
    else high = middle - 1;
  }
  return low;
}
