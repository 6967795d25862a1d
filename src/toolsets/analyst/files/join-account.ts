import { count } from "../../../base/text.ts";
import type { Job } from "../../../duckdb/parquet.ts";
import { readParquet } from "../../../duckdb/sql.ts";
import { formatDistance } from "../../../geometry/sphere.ts";
import { type Join, pairs } from "./join-results.ts";

/** `matched`, `unmatched` and `doubled` add up to the table's rows. */
export interface JoinCounts {
  matched: number;
  unmatched: number;
  doubled: number;
  /** Of the unmatched, those with no key or location at all. */
  blank: number;
  nearEdge: number;
  /** Boundaries with a row, and with more than one. */
  filled: number;
  shared: number;
}

export async function accountFor({ links }: Join, { engine, signal }: Job): Promise<JoinCounts> {
  const [account] = await engine.rows<JoinCounts>(
    `FROM (SELECT count(*) FILTER (len(matches) = 1) AS matched, count(*) FILTER (len(matches) = 0) AS unmatched,
         count(*) FILTER (len(matches) > 1) AS doubled, count(*) FILTER (value IS NULL) AS blank,
         count(*) FILTER (near_edge) AS "nearEdge" FROM ${readParquet(links.file)}),
       (SELECT count(*) AS filled, count(*) FILTER (rows > 1) AS shared
         FROM (SELECT count(*) AS rows FROM ${pairs(links)} GROUP BY boundary))`,
    { signal },
  );
  if (!account) throw new Error("A count gave no row");
  return account;
}

export function describeJoin(
  { table, boundaries, links }: Join,
  account: JoinCounts,
  { sharing }: { sharing: boolean },
): string[] {
  const { matched, unmatched, doubled, blank, nearEdge, filled, shared } = account;
  const figure = (amount: number) => amount.toLocaleString("en-US");
  const outlines = (amount: number) => count(amount, "boundary", "boundaries");
  const isKeyed = links.by === "key";
  return [
    `Joined ${table.name} to ${boundaries.name} ${links.description}.`,
    `Of ${count(table.rows, "row")}: ${figure(matched)} matched, ${figure(unmatched)} unmatched, ${figure(doubled)} matched more than one boundary.`,
    blank && `Of the unmatched, ${figure(blank)} had no ${isKeyed ? "value" : "location"}.`,
    doubled &&
      (isKeyed
        ? "Those that matched several were left out: add a second column to on, such as the state."
        : "Those in several count in each."),
    `Of ${outlines(boundaries.rows)}: ${figure(filled)} with rows, ${figure(boundaries.rows - filled)} with none.`,
    sharing &&
      shared &&
      `Several rows share ${outlines(shared)}, and columns in which they differ are left empty there: name those to add up in sum, or keep "rows".`,
    nearEdge &&
      `The outlines are coarse: ${count(nearEdge, "row")} within ${formatDistance(boundaries.edgeMeters ?? 0)} of an edge may be on the wrong side.`,
    ...links.notes,
    ...boundaries.notes,
  ].filter((sentence) => typeof sentence === "string");
}
