/** The items' ids, one a line or as a JSON list. */
export function listIds(items: readonly { id: string }[], json = false): string {
  const ids = items.map(({ id }) => id);
  return json ? JSON.stringify(ids) : ids.join("\n");
}
