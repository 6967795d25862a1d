import type { Statement } from "./prose.ts";
import type { NumericColumn, Sheet } from "./sheets.ts";
import { isYear } from "./words.ts";

/** Whole numbers under such a name may have a unit that the name leaves out. */
const MEASURED =
  /percent|rate|ratio|cover|cloud|change|growth|fraction|confidence|proportion|distance|area|length|height|radius|elev|depth|size/;
const RATE = /rate|density|per_/i;

/** Below this, the words say too little to rule any column out. */
const TELLING_FIT = 1;
/** Less than a word anywhere in the sentence weighs. */
const AS_GOOD = 0.45;

/** The columns that a statement could be about: none of them fits its words worse than another does. */
export function fittingColumns(sheet: Sheet, statement: Statement): NumericColumn[] {
  const scored = sheet.numeric
    .filter((column) => isSameKind(sheet, column, statement) && isSameYear(column, statement))
    .map((column) => ({ column, fit: fitOf(column, statement) }));
  const best = Math.max(...scored.map(({ fit }) => fit));
  return scored
    .filter(({ fit }) => best < TELLING_FIT || fit > best - AS_GOOD)
    .map(({ column }) => column);
}

/** Whether the figure's own noun is the column's: "12 evictions". */
export function isNamedBy({ words }: NumericColumn, { figure }: Statement): boolean {
  return figure.noun.some((word) => words.includes(word));
}

function isRate({ per, name }: NumericColumn): boolean {
  return per !== undefined || RATE.test(name);
}

/** "12 cafes" is not a distance of 12 m, and "40%" is not a count of 40. */
function isSameKind(sheet: Sheet, column: NumericColumn, statement: Statement): boolean {
  const { unit, per, noun } = statement.figure;
  if (per !== undefined && !isRate(column) && column.isWholeNumbers) return false;
  if (column.unit && unit) return column.unit.dimension === unit.dimension;
  if (column.unit) return noun.length === 0 || isNamedBy(column, statement);
  if (!unit || MEASURED.test(column.words.join(" "))) return true;
  const isSpokenOf = column.words.some((word) => statement.weights.has(word));
  return !column.isWholeNumbers && (isSpokenOf || sheet.numeric.length <= 2);
}

function isSameYear({ words }: NumericColumn, { weights }: Statement): boolean {
  const years = words.filter((word) => isYear(Number(word)));
  if (years.length === 0) return true;
  const said = [...weights.keys()].filter((word) => isYear(Number(word)));
  return said.length === 0 || years.some((year) => said.includes(year));
}

/** For "12 evictions", `evictions` fits better than `evictions_per_1000_renters`. */
function fitOf(column: NumericColumn, { figure, weights }: Statement): number {
  const byWords = column.words.reduce((sum, word) => sum + (weights.get(word) ?? -0.1), 0);
  const byUnit = column.unit && figure.unit ? 2 : 0;
  if (!isRate(column)) return byWords + byUnit;
  if (figure.per !== undefined) return byWords + byUnit + 3;
  return byWords + byUnit + (weights.has("rate") || weights.has("density") ? 1 : -1);
}
