import { dequal } from "dequal";
import type { MapIntent } from "../wire/map.ts";
import type { Value } from "../wire/values.ts";
import type { ThreadValues } from "./values.ts";

type Swipe = NonNullable<MapIntent["plumbline:swipe"]>;

const VALUES_SEARCHED = 50;

/**
 * The swipe that the map should have once this image is on it: against the latest image that
 * shows the same ground in the same way on another date, with the older on the left. Null when
 * there is none, so that an earlier swipe does not cover the new image.
 */
export async function swipeFor(values: ThreadValues, value: Value): Promise<Swipe | null> {
  const { date, view, corners } = value.image ?? {};
  if (!date) return null;
  const other = (await values.list(VALUES_SEARCHED)).findLast(
    ({ key, image }) =>
      key === value.key &&
      image?.date !== date &&
      image?.view === view &&
      dequal(image?.corners, corners),
  );
  if (!other) return null;
  const [left, right] = olderFirst(other, value);
  return { left: left.name, right: right.name, value: 50 };
}

/** In the order of capture, or as given when either has no date. */
export function olderFirst(first: Value, second: Value): [Value, Value] {
  const [a, b] = [first.image?.date, second.image?.date];
  return a && b && a > b ? [second, first] : [first, second];
}
