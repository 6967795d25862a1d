import type { ChosenRows } from "../../src/wire/rows.ts";
import type { Bbox, Value } from "../../src/wire/values.ts";
import { api, threadPath } from "../client/api.ts";

/** Undefined when it has no place, or its coordinates are not degrees. */
export function extentOf({ table, image }: Value): Bbox | undefined {
  if (!image?.corners) {
    const bbox = table?.bbox;
    return bbox && bbox[1] >= -90.01 && bbox[3] <= 90.01 ? bbox : undefined;
  }
  const [xs, ys] = [image.corners.map(([x]) => x), image.corners.map(([, y]) => y)];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

export async function extentOfRows(threadId: string, value: Value, rowNumbers: number[]) {
  const path = threadPath(threadId, "values", value.name, "row-numbers");
  const { bbox } = await api<ChosenRows>(path, { json: { rowNumbers } });
  return bbox ?? extentOf(value);
}
