import type { Call } from "../transcript/calls.ts";
import type { Claim } from "../wire/claims.ts";
import { findFigures } from "./figures.ts";
import { judge, type Shown } from "./judge.ts";
import { type Outcome, Outcomes } from "./outcomes.ts";
import { Probes } from "./probes.ts";
import type { Ran } from "./run.ts";
import type { Citation } from "./split.ts";
import type { CitationJob, CitedTable } from "./tables.ts";
import { uncited } from "./uncited.ts";
import { verdictOn } from "./verdict.ts";

export interface CheckJob extends CitationJob {
  /** What the user has said in this thread. */
  asked: string[];
  /** This turn's calls. */
  calls: Call[];
}

export interface Checked {
  claims: Claim[];
  /** The tables that sound citations read. */
  read: CitedTable[];
  /** What the model could mend. A number that it marked as no finding is not among them. */
  faults: { claim: Claim; doubts: string[] }[];
}

/** Gives a verdict on every citation in a message, and flags every other figure. */
export async function checkClaims(
  { shown: text, citations }: { shown: string; citations: Citation[] },
  job: CheckJob,
  started = new Outcomes(job),
): Promise<Checked> {
  const { known } = started;
  const figures = findFigures(apart(text, citations));
  const outcomes = await Promise.all(citations.map((each, index) => started.of(each, index)));
  const placed = citations.map(
    ({ start, end }, index): Pick<Citation, "start" | "end"> & Shown & Outcome => ({
      start,
      end,
      text: text.slice(start, end),
      figures: figures.filter((figure) => figure.start < end && figure.end > start),
      ...outcomes[index],
    }),
  );
  const sound = (mark: "." | ",") =>
    placed.filter((each) => each.ran && judge(each, each.ran, mark).holds).length;
  const mark = sound(",") > sound(".") ? "," : ".";
  const probes = new Probes(
    known,
    text,
    placed.flatMap(({ ran }) => ran ?? []),
  );
  const doubts = await Promise.all(placed.map(({ ran }) => (ran ? probes.doubts(ran) : [])));
  const given = citations.length > 0 ? findFigures(job.asked.join("\n")) : [];
  const stops = [...text.matchAll(/[.!?]\s|[。\n]/g)].map(({ index }) => index + 1);
  const flagged = (start: number, end: number): Claim => ({
    text: text.slice(start, end),
    start,
    end,
    status: "unsupported",
    reason: "uncited",
    source: null,
  });

  const claims: Claim[] = [];
  const faults: Checked["faults"] = [];
  const held: { at: number; ran: Ran }[] = [];
  let since = 0;
  for (const [index, citation] of placed.entries()) {
    const { ran, sql, error, figures: touched } = citation;
    const next = placed[index + 1]?.start ?? text.length;
    const start = Math.max(
      Math.min(citation.start, touched[0]?.start ?? next),
      claims.at(-1)?.end ?? 0,
    );
    const end = Math.min(Math.max(citation.end, touched.at(-1)?.end ?? 0), next);
    const from = Math.max(since, stops.findLast((stop) => stop <= start) ?? 0);
    const { other, namedAt = end } = ran ? await probes.otherRow(ran, from, end) : {};
    since = namedAt <= next ? namedAt : end;

    const own = doubts[index] ?? [];
    const claim: Claim = {
      ...flagged(start, end),
      ...(error && { reason: "failed", source: { how: error, sql } }),
      ...(ran && verdictOn(citation, ran, { mark, given, other, doubts: own })),
    };
    claims.push(claim);
    if (ran && !claim.reason) held.push({ at: start, ran });
    if ((claim.reason && claim.source) || own.length > 0) faults.push({ claim, doubts: own });
  }

  const cited = new Set(placed.flatMap((each) => each.figures));
  const tables = [...new Set(placed.flatMap(({ ran }) => ran?.tables ?? []))];
  const loose = figures.filter((figure) => !cited.has(figure));
  const left = await uncited(text, loose, { held, tables, calls: job.calls }, known);
  const others = left.map(({ start, end }) => flagged(start, end));
  return {
    claims: [...claims, ...others].sort((a, b) => a.start - b.start),
    read: [...new Set(held.flatMap(({ ran }) => ran.tables))],
    faults: [...faults, ...others.map((claim) => ({ claim, doubts: [] }))],
  };
}

/** A space beside a citation groups no digits: "top 5 {{141}}" is two numbers. */
function apart(text: string, citations: Citation[]): string {
  const edges = new Set(citations.flatMap(({ start, end }) => [start - 1, end]));
  return text.replace(/[^\S\n]/g, (space, at) => (edges.has(at) ? "\t" : space));
}
