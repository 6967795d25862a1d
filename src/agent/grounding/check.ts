import type { Claim } from "../../wire/grounding.ts";
import { namedCells, type Operand, traceStep } from "./arithmetic.ts";
import type { Evidence } from "./evidence.ts";
import { isExcused, isIncidental, repeatsMeasure } from "./exemptions.ts";
import { findDates, findFigures } from "./figures.ts";
import { type Remark, traceRemark } from "./in-messages.ts";
import { traceInSheet, traceRowCount } from "./in-sheets.ts";
import { traceNames } from "./names.ts";
import { Prose, type Statement } from "./prose.ts";
import type { Sheet } from "./sheets.ts";
import { isAboutAnother, PLAIN, type Trace } from "./trace.ts";
import { contains, isYear, keywords, overlaps, type Span } from "./words.ts";

/** How far from a figure, in characters, the figures that it was worked out from may stand. */
const OPERAND_REACH = 250;

/** What has been read of the thread's results, newest first. */
export interface Results {
  evidence: Evidence;
  sheets: Sheet[];
  remarks: Remark[];
}

/** Every claim in an answer, in order, with where it comes from. */
export function checkAnswer(text: string, results: Results): Claim[] {
  const { evidence, sheets } = results;
  const prose = new Prose(text, findFigures(text), sheets);
  const topics = topicsOf(results);
  const statements = prose.figures
    .map((figure) => prose.statementOf(figure))
    .filter((statement) => !isIncidental(statement, prose) && !repeatsMeasure(statement, evidence));

  const traces = new Map(
    statements.map((statement) => [statement, traceDirectly(statement, prose, results, topics)]),
  );
  const direct = new Map(traces);
  for (const statement of statements) {
    if (!traces.get(statement))
      traces.set(statement, traceStep(statement, operandsFor(statement, prose, direct)));
  }

  const figures = statements.flatMap((statement): Claim[] => {
    const { start, end, isSpelt, noun, unit } = statement.figure;
    const trace = traces.get(statement);
    // "Two caveats" counts nothing that was looked up.
    const isChatter = isSpelt && !unit && !noun.some((word) => topics.has(word));
    if (
      !trace &&
      (isChatter || isExcused(statement, prose, evidence) || isKnownYear(statement, results))
    )
      return [];
    return [
      {
        text: text.slice(start, end),
        start,
        end,
        status: trace?.status ?? "unsupported",
        source: trace?.source ?? null,
      },
    ];
  });
  const claims = [...figures, ...traceDates(prose, results)];
  const names = traceNames(prose, evidence).filter(
    (name) => !claims.some((claim) => overlaps(claim, name)),
  );
  return [...claims, ...names].sort((a, b) => a.start - b.start);
}

function traceDirectly(
  statement: Statement,
  prose: Prose,
  { evidence, sheets, remarks }: Results,
  topics: Set<string>,
): Trace | undefined {
  const tracers = [
    ...sheets.map((sheet) => ({
      subject: sheet.subject,
      trace: () =>
        traceRowCount(sheet, statement, prose, topics) ?? traceInSheet(sheet, statement, prose),
    })),
    ...remarks.map((remark) => ({
      subject: remark.subject,
      trace: () => traceRemark(remark, statement, topics),
    })),
  ];
  for (const { subject, trace } of tracers) {
    const found = trace();
    if (found && !isAboutAnother(subject, statement, prose, evidence)) return found;
  }
  return undefined;
}

/** Groups to take two operands from: named cells, the traced figures nearby, and recent counts. */
function operandsFor(
  statement: Statement,
  prose: Prose,
  traces: Map<Statement, Trace | undefined>,
): Operand[][] {
  const { figure, sentence } = statement;
  const traced = (isNear: (span: Span) => boolean) =>
    [...traces].flatMap(([other, trace]) => (trace && isNear(other.figure) ? trace : []));
  const inSentence = traced((span) => contains(sentence, span));
  const isTableRow = prose.headerOf(figure) !== "";
  const nearby =
    isTableRow || inSentence.length > 1
      ? inSentence
      : traced((span) => Math.abs(span.start - figure.start) < OPERAND_REACH).slice(-4);
  const counts = prose.sheets
    .filter(({ isInvented, total }) => !isInvented && total > 1)
    .slice(0, 2)
    .map(({ total, value: { name } }) => ({
      value: total,
      measure: PLAIN,
      source: { name, how: "" },
    }));
  return [
    ...prose.sheets.flatMap((sheet) => namedCells(sheet, statement, prose)),
    nearby,
    ...inSentence.flatMap((operand) => counts.map((total) => [operand, total])),
    counts,
  ];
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
  const generic = keywords("rows places count total number result");
  return new Set(words.filter((word) => !generic.includes(word)));
}

/** Wherever a date can have come from: what tools said and were asked, sources, columns and cells. */
function* datedTexts({
  evidence,
  sheets,
}: Results): Generator<{ text: string; source: Claim["source"] }> {
  for (const { said, id, tool, outputs } of evidence.calls) {
    yield { text: said, source: { name: outputs[0], toolCallId: id, how: `reported by ${tool}` } };
  }
  for (const { value, rows, labelling, numeric } of sheets) {
    const cells = [...rows.values()].flatMap((row) => labelling.map((column) => row[column]));
    const text = JSON.stringify([
      value.origin.sources,
      value.name,
      numeric.map(({ name }) => name),
      cells,
    ]);
    yield { text, source: { name: value.name, how: `in ${value.name}` } };
  }
  const asked = [
    ...evidence.questions,
    ...evidence.calls.map((call) => JSON.stringify({ ...call.arguments, sql: "" })),
  ];
  yield { text: `${asked.join("\n")} ${new Date().toISOString()}`, source: null };
}

function traceDates(prose: Prose, results: Results): Claim[] {
  return findDates(prose.text).flatMap(({ start, end, iso }): Claim[] => {
    const claim = { text: prose.slice({ start, end }), start, end };
    for (const { text, source } of datedTexts(results)) {
      if (text.includes(iso) || findDates(text).some((date) => date.iso === iso))
        return source ? [{ ...claim, status: "supported", source }] : [];
    }
    return [{ ...claim, status: "unsupported", source: null }];
  });
}

function isKnownYear({ figure }: Statement, results: Results): boolean {
  const year = figure.readings[0]?.value ?? 0;
  if (figure.unit || !isYear(year) || figure.end - figure.start !== 4) return false;
  return [...datedTexts(results)].some(({ text }) =>
    new RegExp(`(?<!\\d)${year}(?!\\d)`).test(text),
  );
}
