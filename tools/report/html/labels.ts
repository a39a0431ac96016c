/** A place on a chart, in pixels. */
export interface Coordinates {
  x: number;
  y: number;
}

/** A rectangle, by its centre. */
interface Box extends Coordinates {
  width: number;
  height: number;
}

/** Dots nearer than this would cover each other, and a finger could not tell them apart. */
const NEAREST = 13;

/** The size of a character in a label, erring wide. */
const CHARACTER = { width: 6.6, height: 13 } as const;

/** Where a label is tried: each of these directions, at each of these distances. */
const DIRECTIONS = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, -1], [1, -1], [-1, 1]] as const;
const GAPS = [8, 20, 36, 54] as const;

/** Groups items, so that the first members of two groups never cover each other. */
export function clusters<T>(items: readonly T[], positionOf: (item: T) => Coordinates): T[][] {
  const groups: T[][] = [];
  for (const item of items) {
    const { x, y } = positionOf(item);
    const near = groups.find(([it]) =>
      Math.hypot(positionOf(it).x - x, positionOf(it).y - y) < NEAREST
    );
    if (near) near.push(item);
    else groups.push([item]);
  }
  return groups;
}

function overlap(first: Box, second: Box): boolean {
  return 2 * Math.abs(first.x - second.x) < first.width + second.width &&
    2 * Math.abs(first.y - second.y) < first.height + second.height;
}

/**
 * Finds each dot's label a place that covers no dot and no other label: its centre, and the point
 * of it nearest to the dot. A label that fits nowhere is left out. Plot's own `dodge` moves
 * marks along one axis, and knows nothing of text's width.
 */
export function placeLabels(
  dots: readonly (Coordinates & { text: string })[],
  frame: { left: number; right: number; top: number; bottom: number },
): { dot: Coordinates; text: string; centre: Coordinates; edge: Coordinates }[] {
  const taken: Box[] = dots.map(({ x, y }) => ({ x, y, width: NEAREST, height: NEAREST }));
  const isFree = (box: Box): boolean =>
    box.x - box.width / 2 >= frame.left && box.x + box.width / 2 <= frame.right &&
    box.y - box.height / 2 >= frame.top && box.y + box.height / 2 <= frame.bottom &&
    !taken.some((other) => overlap(box, other));
  return dots.flatMap((dot) => {
    const [width, height] = [dot.text.length * CHARACTER.width, CHARACTER.height];
    const place = GAPS.flatMap((gap) =>
      DIRECTIONS.map(([across, down]) => {
        const edge = { x: dot.x + across * gap, y: dot.y + down * gap };
        const [x, y] = [edge.x + across * width / 2, edge.y + down * height / 2];
        return { edge, centre: { x, y, width, height } };
      })
    ).find(({ centre }) => isFree(centre));
    if (!place) return [];
    taken.push(place.centre);
    return { dot, text: dot.text, ...place };
  });
}
