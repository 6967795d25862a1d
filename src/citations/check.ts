import pLimit from "p-limit";
import { messageOf } from "../base/problem.ts";
import { cut } from "../base/text.ts";
import type { Call } from "../transcript/calls.ts";
import type { Assumption, Claim } from "../wire/claims.ts";
import { describe } from "./describe.ts";
import { isArgument, isWithin, layoutOf, namesIn } from "./exempt.ts";
import { type Figure, findFigures, restates } from "./figures.ts";
import { judge, type Result } from "./judge.ts";
import { Probes } from "./probes.ts";
import { type Query, runCitation, statementOf } from "./run.ts";
import type { Citation } from "./split.ts";
import { type CitationJob, type CitedTable, CitedTables, once } from "./tables.ts";

export const MAX_CITATIONS = 200;
/** Besides the cited ones, the newest tables may hold a name that has digits. */
const RECENT_TABLES = 8;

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

type Ran = Query & Result;
type Placed = Citation & {
  text: string;
  figures: Figure[];
  sql?: string;
  ran?: Ran;
  error?: string;
};

/** Gives a verdict on every citation in a message, and flags every other figure. */
export async function checkClaims(
  { shown: text, citations }: { shown: string; citations: Citation[] },
  job: CheckJob,
): Promise<Checked> {
  const known = new CitedTables(job);
  const figures = findFigures(apart(text, citations));
  const placed = await runAll(text, citations, figures, known);
  const sound = (mark: "." | ",") =>
    placed.filter((each) => each.ran && judge(each, each.ran, mark).holds).length;
  const mark = sound(",") > sound(".") ? "," : ".";
  const probes = new Probes(
    known,
    text,
    placed.flatMap(({ ran }) => ran ?? []),
  );
  const given = findFigures(job.asked.join("\n"));

  const claims: Claim[] = [];
  const faults: Checked["faults"] = [];
  const held: { at: number; ran: Ran }[] = [];
  let since = 0;
  for (const [index, citation] of placed.entries()) {
    const { ran, sql, error } = citation;
    const spans = [citation, ...citation.figures];
    const start = Math.max(Math.min(...spans.map((span) => span.start)), claims.at(-1)?.end ?? 0);
    const end = Math.min(
      Math.max(...spans.map((span) => span.end)),
      placed[index + 1]?.start ?? text.length,
    );
    const claim: Claim = {
      text: text.slice(start, end),
      start,
      end,
      status: "unsupported",
      source: null,
    };
    const from = Math.max(
      since,
      text.slice(0, start).search(/(?:[.!?]\s|[。\n])(?![\s\S]*(?:[.!?]\s|[。\n]))/) + 1,
    );
    claims.push(claim);
    since = end;
    if (!ran) {
      Object.assign(
        claim,
        error ? { reason: "failed", source: { how: error, sql } } : { reason: "uncited" },
      );
      if (error) faults.push({ claim, doubts: [] });
      continue;
    }
    const { holds, gives } = judge(citation, ran, mark);
    const [{ other, namedAt = end }, doubts] = await Promise.all([
      probes.otherRow(ran, from, end),
      probes.doubts(ran),
    ]);
    if (namedAt <= (placed[index + 1]?.start ?? 0)) since = namedAt;
    if (holds === undefined) claim.reason = "failed";
    else if (isTyped(ran)) claim.reason = "not_data";
    else if (!holds) claim.reason = "contradicted";
    else if (other) claim.reason = "other_row";
    else claim.status = ran.fact.kind === "worked" ? "derived" : "supported";

    const [value] = ran.tables.flatMap(({ lineage }) => lineage[0] ?? []);
    const carried = ran.tables.flatMap((table) => table.doubts);
    claim.source = {
      name: value?.name,
      toolCallId: value?.origin.type === "call" ? value.origin.callId : undefined,
      column: ran.fact.uses.find(({ as, isInherited }) => as === "column" && !isInherited)?.place
        ?.column,
      how: describe(ran),
      sql,
      value: ran.value,
      gives,
      assumptions: assumptionsOf(ran, given),
      doubts: [...new Set([...doubts, ...carried])],
    };
    if (!claim.reason) held.push({ at: start, ran });
    if (claim.reason || doubts.length > 0) faults.push({ claim, doubts });
  }

  const tables = [...new Set(placed.flatMap(({ ran }) => ran?.tables ?? []))];
  const loose = figures.filter((figure) => !placed.some((each) => each.figures.includes(figure)));
  for (const { start, end } of await uncited(
    text,
    loose,
    { held, tables, calls: job.calls },
    known,
  )) {
    const claim: Claim = {
      text: text.slice(start, end),
      start,
      end,
      status: "unsupported",
      reason: "uncited",
      source: null,
    };
    claims.push(claim);
    faults.push({ claim, doubts: [] });
  }
  const read = [...new Set(held.flatMap(({ ran }) => ran.tables))];
  return { claims: claims.sort((a, b) => a.start - b.start), read, faults };
}

/** A space beside a citation groups no digits: "top 5 {{141}}" is two numbers. */
function apart(text: string, citations: Citation[]): string {
  const edges = new Set(citations.flatMap(({ start, end }) => [start - 1, end]));
  return text.replace(/[^\S\n]/g, (space, at) => (edges.has(at) ? "\t" : space));
}

function runAll(
  text: string,
  citations: Citation[],
  all: Figure[],
  known: CitedTables,
): Promise<Placed[]> {
  const limit = pLimit(2);
  const runs = new Map<string, Promise<Ran>>();
  return Promise.all(
    citations.map(async (citation, index): Promise<Placed> => {
      const { start, end, query, isCutOff } = citation;
      const figures = all.filter((figure) => figure.start < end && figure.end > start);
      const sql = query && !isCutOff ? statementOf(query) : undefined;
      const placed = { ...citation, text: text.slice(start, end), figures, sql };
      if (isCutOff) return { ...placed, error: "The citation was cut off." };
      if (!sql) return placed;
      if (index >= MAX_CITATIONS)
        return { ...placed, error: `A message may have ${MAX_CITATIONS} citations.` };
      return once(runs, sql, () => limit(runCitation, sql, known)).then(
        (ran) => ({ ...placed, ran }),
        (error) => ({
          ...placed,
          error: known.job.signal.aborted
            ? "It was stopped before it was checked."
            : cut(messageOf(error), 400),
        }),
      );
    }),
  );
}

function assumptionsOf({ fact }: Ran, given: Figure[]): Assumption[] {
  const constants = fact.uses.flatMap(({ as, value }) =>
    typeof value === "number" && (as === "operand" || as === "filter") ? value : [],
  );
  return [...new Set(constants)].map((value) => ({
    value,
    from: given.some((figure) => restates(figure, value)) ? "user" : "model",
  }));
}

/** Also when a literal went through arithmetic and came out as it went in: 999 + n - n. */
function isTyped({ fact, value }: Ran): boolean {
  const isOperand = fact.uses.some((use) => use.as === "operand" && use.value === value);
  // A share can be exactly 100, and a score exactly one of its weights.
  const isFair = Number(value) < 1 || Math.log10(Number(value)) % 1 === 0;
  return !fact.readsData || fact.isTyped || (isOperand && !isFair);
}

/** The figures that nothing excuses from having a citation. If names cannot be read, none excuses. */
async function uncited(
  text: string,
  figures: Figure[],
  {
    held,
    tables,
    calls,
  }: { held: { at: number; ran: Ran }[]; tables: CitedTable[]; calls: Call[] },
  known: CitedTables,
): Promise<Figure[]> {
  const layout = layoutOf(text);
  const breaks = [...text.matchAll(/\n\s*\n/g)].map(({ index }) => index);
  const paragraphOf = (at: number) => breaks.findLastIndex((index) => index < at);
  const isBehind = (figure: Figure) =>
    held.some(
      ({ at, ran }) =>
        paragraphOf(at) === paragraphOf(figure.start) &&
        ran.fact.uses.some(({ value }) => restates(figure, value)),
    );
  const made = (each: CitedTable[]) =>
    each
      .flatMap(({ lineage }) => lineage)
      .flatMap(({ tool, origin }) => (origin.type === "call" ? { tool, ...origin } : []));
  const left = figures.filter(
    (figure) =>
      !isWithin(layout, figure) &&
      !isBehind(figure) &&
      !isArgument(figure, [...calls, ...made(tables)], known),
  );
  if (left.length === 0) return [];
  const recent = await known.job.values.list(RECENT_TABLES);
  const opened = await Promise.allSettled(recent.map(({ name }) => known.open(name)));
  const all = new Set([
    ...tables,
    ...opened.flatMap((each) => (each.status === "fulfilled" ? each.value : [])),
  ]);
  const names = await namesIn(text, [...all], known).catch(() => []);
  const read = [...all].filter(({ name }) => calls.some((call) => call.read.includes(name)));
  return left.filter(
    (figure) => !isWithin(names, figure) && !isArgument(figure, made(read), known),
  );
}
