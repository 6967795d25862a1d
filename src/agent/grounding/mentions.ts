import type { Reading } from "../../wire/claims.ts";
import { byKind, isShortFor, nameOfCode, properNames, spellingsOf } from "./aliases.ts";
import type { Sheet } from "./sheets.ts";
import {
  contains,
  isFiller,
  isYear,
  keywords,
  type Span,
  tokenise,
  type WordIndex,
} from "./words.ts";

/** A place in the answer that names rows of a table. */
export interface Mention extends Span {
  sheet: Sheet;
  column: string;
  label: string;
  rows: number[];
  /** `label` is only a word that several labels share. */
  isLoose?: boolean;
}

/** Rows that an answer speaks of together. */
export interface Group {
  rows: number[];
  label: string;
  /** A label that exactly these rows have, if there is one. */
  subset?: Reading["subset"];
}

const INTRODUCES_CODE = /\b(cell|id|code|zone|tract|district|ward|store|row|no\.?) ?[#*]*$/i;
const MAX_LABEL_LENGTH = 120;
const MAX_MENTIONS = 2000;
const MAX_REPEATS = 100;
/** A name that fits more rows than this names none of them. */
const FEW_ROWS = 25;

/** Every label of every sheet that the answer uses. "Cafe" inside "Cafe 5" is not one of them. */
export function findMentions(text: string, words: WordIndex, sheets: Sheet[]): Mention[] {
  const columns = sheets.flatMap((sheet) =>
    sheet.labelling.map((column) => ({ sheet, column, labels: rowsByLabel(sheet, column) })),
  );
  const spelt: Mention[] = [];
  for (const column of columns) {
    if (spelt.length < MAX_MENTIONS) spelt.push(...speltOut(column, text, words));
  }
  // Only a name that is no label of any table is taken for part of one.
  const isNew = (span: Span) => !spelt.some((mention) => contains(mention, span));
  const names = properNames(text).flatMap((name) => {
    const spans = words
      .find(name)
      .slice(0, MAX_REPEATS)
      .filter((span) => text.startsWith(name, span.start) && isNew(span));
    return spans.length > 0 && keywords(name).length > 0 ? { name, spans } : [];
  });
  const shortened = columns.flatMap((column) =>
    names.flatMap(({ name, spans }) => shortFor(column, name, spans)),
  );

  let widest: Span = { start: 0, end: 0 };
  return [...spelt, ...shortened]
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .filter((mention) => {
      if (mention.end > widest.end) widest = mention;
      return mention.start === widest.start && mention.end === widest.end;
    });
}

interface Labels {
  sheet: Sheet;
  column: string;
  labels: Map<string, number[]>;
}

/** Where two labels could be meant, the one that is written in full is. */
function speltOut({ sheet, column, labels }: Labels, text: string, words: WordIndex): Mention[] {
  const kinds = [...labels.keys()].map(byKind);
  const inFull = new Map<number, number>();
  const found = [...labels].flatMap(([label, rows], position) => {
    const kind = kinds[position];
    const isOnlyOne =
      kind && kinds.indexOf(kind) === kinds.lastIndexOf(kind) && sheet.total <= FEW_ROWS;
    return [...spellingsOf(label, column), ...(isOnlyOne ? [kind] : [])].flatMap((spelling) =>
      words
        .find(spelling)
        .slice(0, MAX_REPEATS)
        .filter((span) => isMeant(spelling, text, span))
        .map((span) => {
          if (spelling === label) inFull.set(span.start, span.end);
          return { ...span, sheet, column, label, rows, isInFull: spelling === label };
        }),
    );
  });
  return found.filter(({ isInFull, start, end }) => isInFull || inFull.get(start) !== end);
}

function shortFor({ sheet, column, labels }: Labels, name: string, spans: Span[]): Mention[] {
  const meant = [...labels].filter(([label]) =>
    isShortFor(name, nameOfCode(label, column) ?? label),
  );
  const [[label] = [], ...others] = meant;
  if (!label || meant.length > FEW_ROWS) return [];
  const rows = meant.flatMap(([, own]) => own);
  const isLoose = others.length > 0;
  return spans.map((span) => ({
    ...span,
    sheet,
    column,
    label: isLoose ? name : label,
    rows,
    isLoose,
  }));
}

/** Whether a label says what the whole table is, and so picks out no part of it. */
export function describesAll({ sheet, label, rows }: Mention): boolean {
  return (
    (sheet.isWhole && rows.length === sheet.total) ||
    keywords(label).every((word) => sheet.subject.words.has(word))
  );
}

/** The rows that have every label mentioned; failing that, the most particular label alone. */
export function groupOf(mentions: Mention[]): Group {
  const [first, ...others] = mentions.toSorted((a, b) => a.rows.length - b.rows.length);
  if (!first) return { rows: [], label: "" };
  const subset = first.isLoose ? undefined : { column: first.column, label: first.label };
  const shared = first.rows.filter((row) => others.every(({ rows }) => rows.includes(row)));
  if (shared.length === 0) return { rows: first.rows, label: first.label, subset };
  const label = mentions.map((mention) => mention.label).join(", ");
  return { rows: shared, label, ...(shared.length === first.rows.length && { subset }) };
}

function rowsByLabel(sheet: Sheet, column: string): Map<string, number[]> {
  const byLabel = new Map<string, number[]>();
  for (const [number, row] of sheet.rows) {
    const label = String(row[column] ?? "");
    if (!label || label.length > MAX_LABEL_LENGTH) continue;
    const rows = byLabel.get(label) ?? [];
    rows.push(number);
    byLabel.set(label, rows);
  }
  return byLabel;
}

/** The state `IN` is not the word "in", and the code `12` is not every 12. */
function isMeant(spelling: string, text: string, { start, end }: Span): boolean {
  if (/^[\d.\s-]+$/.test(spelling)) {
    const before = text.slice(Math.max(0, start - 14), start);
    const isPartOfNumber = /\d[.,]$/.test(before) || /^[.,]\d/.test(text.slice(end, end + 2));
    const isIntroduced = INTRODUCES_CODE.test(before);
    return !isPartOfNumber && (isIntroduced || isYear(Number(spelling)) || spelling.length > 4);
  }
  const isCommon = tokenise(spelling).every(({ word }) => isFiller(word));
  return isCommon || spelling.length < 3
    ? text.slice(start, end) === spelling && spelling.length > 1
    : true;
}

/** What a large table is searched for: each run of up to five words that starts a name or is one word. */
export function phrasesOf(text: string): string[] {
  const words = [...text.matchAll(/[\p{L}\p{N}][\p{L}\p{M}\p{N}'’&_-]*/gu)];
  const phrases = words.flatMap(({ 0: first, index: start }, position) => {
    if (/^\p{Ll}/u.test(first)) return isFiller(first) ? [] : [first, first.replace(/s$/, "")];
    return words
      .slice(position, position + 5)
      .map(({ 0: last, index }) => text.slice(start, index + last.length));
  });
  return [...new Set(phrases)].filter((phrase) => !/[\n|*]|^\d{1,3}$/.test(phrase)).slice(0, 500);
}
