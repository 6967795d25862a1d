import { count } from "../../../../base/text.ts";
import type { Job } from "../../../../duckdb/parquet.ts";
import { formatDistance } from "../../../../geometry/ellipsoid.ts";
import type { Status } from "./links.ts";
import { emptyBoundaries, type Join } from "./results.ts";

const MAX_NAMED_BOUNDARIES = 5;

/** Every figure of the message. `matched`, `unmatched` and `several` add up to `rows`. */
export interface JoinSummary {
  rows: number;
  matched: number;
  unmatched: number;
  several: number;
  /** These four are among the unmatched. */
  blank: number;
  names_disagree: number;
  retired: number;
  another_level: number;
  may_be_totals: number;
  near_edge: number;
  edge_m?: number;
  boundaries: number;
  with_rows: number;
  without_rows: number;
  /** Boundaries with several rows that are not added up. */
  shared: number;
}

export interface Account {
  summary: JoinSummary;
  /** The labels of the first boundaries without rows. */
  empty: string[];
}

export async function accountFor(join: Join, { engine, signal }: Job): Promise<Account> {
  const { table, boundaries, links } = join;
  const [found] = await engine.rows<{
    tallies: { status: Status; rows: number; blank: number }[] | null;
    filled: number;
    shared: number;
    empty: string[] | null;
  }>(
    `WITH filled AS MATERIALIZED (SELECT boundary, count(*) AS rows FROM ${links.pairs} GROUP BY boundary)
     SELECT count(*) AS filled, count(*) FILTER (rows > 1) AS shared,
       (SELECT list(tally) FROM (SELECT status, count(*) AS rows, count(*) FILTER (value IS NULL) AS blank FROM ${links.flags} GROUP BY status) AS tally) AS tallies,
       (SELECT min_by(label, rank, ${MAX_NAMED_BOUNDARIES}) FROM ${emptyBoundaries(join)}) AS empty
     FROM filled`,
    { signal },
  );
  if (!found) throw new Error("A count gave no row");
  const tally = (wanted: Status) => found.tallies?.find(({ status }) => status === wanted);
  const rows = (status: Status) => tally(status)?.rows ?? 0;
  const unmatched =
    rows("unmatched") + rows("names disagree") + rows("retired") + rows("another level");
  const summary = {
    rows: table.rows,
    matched: table.rows - unmatched - rows("several boundaries"),
    unmatched,
    several: rows("several boundaries"),
    blank: tally("unmatched")?.blank ?? 0,
    names_disagree: rows("names disagree"),
    retired: rows("retired"),
    another_level: rows("another level"),
    may_be_totals: rows("may be a total"),
    near_edge: rows("near an edge"),
    edge_m: links.by === "location" ? boundaries.builtIn?.edgeMeters : undefined,
    boundaries: boundaries.rows,
    with_rows: found.filled,
    without_rows: boundaries.rows - found.filled,
    shared: rows("shares a boundary") > 0 ? found.shared : 0,
  };
  return { summary, empty: found.empty ?? [] };
}

/** The message's sentences, and those of them that are reasons for care with the result. */
export function describeJoin({ table, boundaries, links }: Join, { summary, empty }: Account) {
  const { rows, matched, unmatched, several, without_rows: without } = summary;
  const figure = (amount: number) => amount.toLocaleString("en-US");
  const outlines = (amount: number) => count(amount, "boundary", "boundaries");
  const isKeyed = links.by === "key";
  const reasons = sentences([
    summary.blank && `${figure(summary.blank)} with no ${isKeyed ? "value" : "location"}`,
    summary.names_disagree &&
      `${figure(summary.names_disagree)} whose columns name different places`,
    summary.retired &&
      `${figure(summary.retired)} for a boundary that has since been split or merged`,
    summary.another_level &&
      `${figure(summary.another_level)} for a larger area, such as a state's total`,
  ]);
  const doubts = sentences([
    unmatched &&
      `${count(unmatched, "row")} of ${table.name} ${unmatched === 1 ? "is" : "are"} on no boundary${reasons.length > 0 ? ` (${reasons.join(", ")})` : ""}.`,
    several &&
      (isKeyed
        ? `${count(several, "row")} of ${table.name} could be any of several boundaries, and ${several === 1 ? "is" : "are"} on none: the report has the candidates, and fixes chooses among them.`
        : `${count(several, "row")} of ${table.name} in overlapping boundaries ${several === 1 ? "counts" : "count"} in each.`),
    summary.shared &&
      `Several rows share ${outlines(summary.shared)}, and columns in which they differ are empty there: sum adds them up, and keep=rows keeps them apart.`,
    summary.may_be_totals &&
      `${count(summary.may_be_totals, "row")} of ${table.name} may be of a larger area with the same name, as the state of Utah is to Utah County.`,
    summary.near_edge &&
      `The outlines are coarse: ${count(summary.near_edge, "row")} within ${formatDistance(summary.edge_m ?? 0)} of an edge may be on the wrong side.`,
    ...links.doubts,
  ]);
  const named =
    without > empty.length
      ? ` (such as ${empty.slice(0, 3).join("; ")})`
      : ` (${empty.join("; ")})`;
  const notes = sentences([
    `Joined ${table.name} to ${boundaries.name} ${links.description}.`,
    `Of ${count(rows, "row")}: ${figure(matched)} matched, ${figure(unmatched)} unmatched, ${figure(several)} matched more than one boundary.`,
    `Of ${outlines(summary.boundaries)}: ${figure(summary.with_rows)} with rows, ${figure(without)} with none${without ? named : ""}.`,
    without &&
      (isKeyed
        ? "Their values are missing, not zero."
        : "They count zero, which is true only where the table covers them."),
  ]);
  const sources = [...links.notes, ...boundaries.notes];
  return {
    message: [...notes, ...doubts, ...sources].join(" "),
    notes: [...notes, ...sources],
    doubts,
  };
}

function sentences(said: (string | number | false)[]): string[] {
  return said.filter((sentence) => typeof sentence === "string");
}
