import { boxOfBoxes } from "../../../geometry/boxes.ts";
import type { Area } from "../../../sources/overture/area.ts";
import type { Bbox, Value } from "../../../wire/values.ts";

/** "within 250 m of the museum", "in Springfield". */
export function whereIs({ tool, title, name }: Value): string {
  if (tool === "get_search_area" && title)
    return title.replace(/^\w/, (first) => first.toLowerCase());
  return `in ${title ?? name}`;
}

/** "Coffee shop within 250 m of the museum". */
export function titleIn(what: string, area: Value): string {
  const words = what
    .trim()
    .replaceAll("_", " ")
    .replace(/^(all|any|\*|)$/i, "places");
  return `${words.replace(/^./u, (first) => first.toUpperCase())} ${whereIs(area)}`;
}

/** A count from an extract is too low if the area runs off its edge. */
export function coverageNotes(area: Area, extent: Bbox | undefined): string[] {
  if (!extent || String(boxOfBoxes([extent, ...area.boxes])) === String(extent)) return [];
  return ["The area reaches past the edge of this server's extract, so the count may be too low."];
}
