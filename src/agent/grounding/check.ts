import { setImmediate as letOthersRun } from "node:timers/promises";
import type { Claim } from "../../wire/claims.ts";
import { traceStep } from "./arithmetic.ts";
import { traceRowCount, traceThreshold } from "./counts.ts";
import { isKnownYear, traceDates } from "./dates.ts";
import type { Subject } from "./evidence.ts";
import { isExcused, isIncidental, repeatsMeasure } from "./exemptions.ts";
import { findFigures } from "./figures.ts";
import type { Results } from "./found.ts";
import { traceRemark } from "./in-messages.ts";
import { traceInSheet } from "./in-sheets.ts";
import { traceNames } from "./names.ts";
import { operandsFor } from "./operands.ts";
import { Prose, type Statement } from "./prose.ts";
import { isAboutAnother, isOutOfDate, searchesNamed } from "./subjects.ts";
import type { Trace } from "./trace.ts";
import { keywords, overlaps, type Span } from "./words.ts";

/** The longest that a check keeps the main thread, give or take one figure. */
const SLICE_MS = 5;
const GENERIC = keywords("rows places count total number result");

/** What has been read of the thread's results, newest first. */
/** Every claim in an answer, in order, with where it comes from. */
export async function checkAnswer(
  text: string,
  results: Results,
  signal: AbortSignal,
): Promise<Claim[]> {
  const { evidence, sheets } = results;
  const prose = new Prose(text, findFigures(text), sheets);
  const topics = topicsOf(results);
  const traceDirectly = directTracer(prose, results, topics);

  const statements: Statement[] = [];
  const traces = new Map<Span, Trace>();
  for await (const figure of paced(prose.figures, signal)) {
    const statement = prose.statementOf(figure);
    if (isIncidental(statement, prose) || repeatsMeasure(statement, evidence)) continue;
    statements.push(statement);
    const trace = traceDirectly(statement);
    if (trace) traces.set(statement.figure, trace);
  }

  const claims = traceDates(prose, results);
  for await (const statement of paced(statements, signal)) {
    const { figure } = statement;
    const trace =
      traces.get(figure) ??
      traceStep(statement, operandsFor(statement, prose, traces)) ??
      traceThreshold(statement, prose);
    if (trace) traces.set(figure, trace);
  }
  for await (const statement of paced(statements, signal)) {
    const { start, end, isSpelt, noun, unit } = statement.figure;
    const { status = "unsupported", source = null } = traces.get(statement.figure) ?? {};
    // "Two caveats" counts nothing that was looked up.
    const isChatter = isSpelt && !unit && !noun.some((word) => topics.has(word));
    const isNoClaim =
      !source &&
      (isChatter ||
        isExcused(statement, prose, evidence, traces) ||
        isKnownYear(statement, results));
    if (!isNoClaim) claims.push({ text: text.slice(start, end), start, end, status, source });
  }
  for await (const name of paced(traceNames(prose, evidence), signal)) {
    if (name && !claims.some((claim) => overlaps(claim, name))) claims.push(name);
  }
  return claims.sort((a, b) => a.start - b.start);
}

/** Gives the items one by one, and lets other users' streams flow in between. */
async function* paced<Item>(items: Iterable<Item>, signal: AbortSignal): AsyncGenerator<Item> {
  let since = performance.now();
  for (const item of items) {
    yield item;
    if (performance.now() - since < SLICE_MS) continue;
    await letOthersRun();
    signal.throwIfAborted();
    since = performance.now();
  }
}

/** Finds a figure as it stands in a result, or as a count or total of one. */
function directTracer(prose: Prose, { evidence, sheets, remarks }: Results, topics: Set<string>) {
  const searches = searchesNamed(prose, evidence);
  return (statement: Statement): Trace | undefined => {
    const isOf = (subject: Subject) => !isAboutAnother(subject, statement, prose, searches);
    const isCurrent = (subject: Subject) => !isOutOfDate(subject, statement, prose, searches);
    for (const sheet of sheets) {
      const trace =
        traceRowCount(sheet, statement, prose, topics) ?? traceInSheet(sheet, statement, prose);
      // A cell is as true as it was; only counts and totals move with a limit.
      const holds = () => trace?.source.reading.step === "cell" || isCurrent(sheet.subject);
      if (trace && isOf(sheet.subject) && holds()) return trace;
    }
    for (const remark of remarks) {
      const trace = traceRemark(remark, statement, topics);
      if (trace && isOf(remark.subject) && isCurrent(remark.subject)) return trace;
    }
    return undefined;
  };
}

/** The words that say what the thread's tables hold. */
function topicsOf({ sheets, remarks }: Results): Set<string> {
  const words = [
    ...sheets.flatMap(({ subject, numeric }) => [
      ...subject.words,
      ...numeric.flatMap((column) => column.words),
    ]),
    ...remarks.flatMap(({ noun }) => [...noun]),
  ];
  return new Set(words.filter((word) => !GENERIC.includes(word)));
}
