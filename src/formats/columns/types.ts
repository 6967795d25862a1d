import type { Reading } from "../../wire/reading.ts";
import { coordinatePairs } from "../location/pairs.ts";
import { shareOf } from "../reading/table.ts";
import type { Term } from "../rows/totals.ts";
import { asDates } from "./dates.ts";
import { decimalOf, type Evidence, evidenceOf } from "./decimals.ts";
import { isMark } from "./marks.ts";
import { namesCode, namesIdentifier, namesYear } from "./names.ts";
import { asNumbers, toNumber } from "./numbers.ts";
import { cellsIn, has, ofKind, type Profile } from "./profile.ts";
import { forColumn, type Verdict } from "./verdict.ts";

type Recogniser = (column: Profile, evidence: Evidence) => Verdict | undefined;

function asCorrected(column: Profile, evidence: Evidence): Verdict | undefined {
  const type = forColumn(evidence.reading.types, column.name);
  if (!type) return undefined;
  if (type === "text") return {};
  // Dates that are written as numbers are read as such first.
  return (type === "date" && asDates(column, evidence, true)) || asNumbers(column, evidence, true);
}

/** Digits that name something, and are never added up. */
function asCodes(column: Profile, { columns }: Evidence): Verdict | undefined {
  const { name, declared, sample } = column;
  const digits = cellsIn([...ofKind(column, "number"), ...ofKind(column, "code")]);
  if (digits * 2 <= cellsIn(column.tallies)) return undefined;
  // JSON that has true numbers elsewhere means its quotes, at least round digits of one length.
  const isQuoted =
    declared === "string" &&
    (namesIdentifier(name) ||
      (columns.some((other) => other.declared === "number") &&
        sample.every((cell) => /^\d+$/.test(cell) && cell.length === sample[0]?.length)));
  if (isQuoted) return {};
  const isCode = has(column, "code") || (namesCode(name) && !column.isExact);
  if (!isCode) return undefined;
  // A program that took the code for a number has written 48301.0, or 48,301.
  const isDressed =
    sample.length > 0 &&
    sample.every((cell) => /^\d+\.0$|^\d{1,3}(,\d{3})*$/.test(cell)) &&
    !sample.every((cell) => /^\d+$/.test(cell));
  const sql = isDressed ? String.raw`regexp_replace(${column.cell}, '\.0$|,', '', 'g')` : undefined;
  return { sql, notes: ["Kept as text, being codes"] };
}

function asBooleans(column: Profile): Verdict | undefined {
  const fits = column.tallies.every(
    ({ form, tag }) => form === "boolean" || (form === "word" && isMark(tag)),
  );
  if (!fits || !has(column, "boolean") || column.declared === "string") return undefined;
  return { sql: `if(lower(${column.cell}) IN ('true', 'false'), ${column.cell}, NULL)::BOOLEAN` };
}

function asFigures(column: Profile, evidence: Evidence): Verdict | undefined {
  const isDates = cellsIn(ofKind(column, "date")) > cellsIn(ofKind(column, "number"));
  return (isDates ? asDates : asNumbers)(column, evidence, false);
}

/** The first that has something to say decides. A column that none claims is text. */
const RECOGNISERS: Recogniser[] = [asCorrected, asCodes, asBooleans, asFigures];

/** A column gets a type only if every cell fits it, or stands for a missing value. */
export function typeColumns(columns: Profile[], reading: Reading): Map<string, Verdict> {
  const evidence = evidenceOf(columns, reading);
  const verdictOn = (column: Profile) => {
    for (const recognise of RECOGNISERS) {
      const verdict = recognise(column, evidence);
      if (verdict) return verdict;
    }
    return {};
  };
  return new Map(columns.map((column) => [column.name, verdictOn(column)]));
}

/** The columns that a total would add up, and those that would label it, before any has a type. */
export function termsOf(
  columns: Profile[],
  reading: Reading,
): Record<"figures" | "labels", Term[]> {
  const evidence = evidenceOf(columns, reading);
  const coordinates = coordinatePairs(columns.map(({ name }) => name)).flatMap(Object.values);
  const numbers = columns.filter(
    (column) =>
      cellsIn(ofKind(column, "number")) * 2 > cellsIn(column.tallies) && !has(column, "code"),
  );
  const amounts = numbers.filter(({ name, sample }) => {
    const counts = shareOf(sample, (cell) => cell === String(sample.indexOf(cell) + 1)) > 0.7;
    return !(counts || namesCode(name) || namesYear(name) || coordinates.includes(name));
  });
  // A spreadsheet's row of totals adds up whatever there is.
  const figures = amounts.length ? amounts : numbers;
  const isLabel = (column: Profile) =>
    column.tallies.length === 0 ||
    column.tallies.some(({ form, tag }) => form === "other" || (form === "word" && !isMark(tag)));
  return {
    figures: figures.map((column) => ({
      name: column.name,
      sql: toNumber(column.cell, decimalOf(column, evidence)?.mark ?? ".", column),
    })),
    labels: columns.filter(isLabel).map(({ name, cell }) => ({ name, sql: cell })),
  };
}
