import { boxOf, overlap } from "../../../../geometry/boxes.ts";
import type { LonLat } from "../../../../geometry/ellipsoid.ts";
import type { Bbox } from "../../../../wire/values.ts";
import { inDegrees } from "../../degrees.ts";
import type { LinkJob } from "../../service.ts";
import { bindKnown } from "../../where/bind.ts";
import type { Condition } from "../../where/condition.ts";
import type { Extremes, Outline } from "./footer.ts";

/** A projection bends a box's edges, so points along them are taken, and a margin added. */
const STEPS = [0, 0.25, 0.5, 0.75, 1];
const MARGIN_SHARE = 0.05;

/** The places of the row groups that may hold a wanted row. */
export async function groupsWanted(
  { fields, crs, groups }: Outline,
  job: LinkJob,
): Promise<number[]> {
  const { box, where } = job.filter;
  const known = bindKnown(where, fields);
  const grids = groups.map((group) => (box && group.box ? gridOver(group.box) : []));
  const points = await inDegrees(grids.flat(), crs, job);
  let taken = 0;
  return groups.flatMap(({ extremes }, index) => {
    const own = points.slice(taken, taken + (grids[index]?.length ?? 0));
    taken += own.length;
    const isPlaced = own.length > 0 && own.flat().every(Number.isFinite);
    return (!box || !isPlaced || overlap(box, widened(boxOf(own)))) && mayMeet(known, extremes)
      ? index
      : [];
  });
}

function gridOver([west, south, east, north]: Bbox): LonLat[] {
  return STEPS.flatMap((x) =>
    STEPS.map((y): LonLat => [west + x * (east - west), south + y * (north - south)]),
  );
}

function widened([west, south, east, north]: Bbox): Bbox {
  const [x, y] = [(east - west) * MARGIN_SHARE, (north - south) * MARGIN_SHARE];
  return [west - x, south - y, east + x, north + y];
}

/** False only if no value between the extremes could meet the condition. */
export function mayMeet(condition: Condition | undefined, extremes: Extremes): boolean {
  if (!condition) return true;
  if ("join" in condition)
    return condition.parts[condition.join === "AND" ? "every" : "some"]((part) =>
      mayMeet(part, extremes),
    );
  const { column, fold, operator, type, values: given } = condition;
  if (fold || !Object.hasOwn(extremes, column)) return true;
  const [least = 0, most = 0] = extremes[column] ?? [];
  const values = given.map((value) => (type === "number" ? Number(value) : String(value)));
  if (values.some((value) => typeof value !== typeof least)) return true;
  if (operator === "=" || operator === "IN")
    return values.some((value) => least <= value && value <= most);
  if (operator === "<" || operator === "<=") return values.some((value) => least <= value);
  return operator === ">" || operator === ">=" ? values.some((value) => value <= most) : true;
}
