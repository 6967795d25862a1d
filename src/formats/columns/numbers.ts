import { quoted } from "../reading/table.ts";
import { decimalOf, type Evidence, type Mark } from "./decimals.ts";
import { FLAG, type FormName, formOf } from "./forms.ts";
import { gapsIn } from "./gaps.ts";
import { cellsIn, examplesOf, has, ofKind, type Profile, type Tally } from "./profile.ts";
import type { Verdict } from "./verdict.ts";

const EITHER: FormName[] = ["eitherPoint", "eitherComma"];
const FRACTIONS: Record<Mark, FormName[]> = {
  ".": ["point", "eitherPoint", "dressedPoint"],
  ",": ["comma", "eitherComma", "dressedComma"],
};
const MARKS = { ".": "point", ",": "comma" };

/** SQL for a number of any form, as a DOUBLE. Text with no digit gives NULL. */
export function toNumber(cell: string, mark: Mark, { tallies }: Profile): string {
  const plain = mark === "." ? cell : `replace(replace(${cell}, '.', ''), ',', '.')`;
  const isDressed = ({ form, tag }: Tally) =>
    /^(dressed|grouped|other)/.test(form) ||
    (form.startsWith("either") && (tag !== "|" || !FRACTIONS[mark].includes(form)));
  if (!tallies.some(isDressed)) return `TRY_CAST(${plain} AS DOUBLE)`;
  const undressed = String.raw`if(regexp_matches(${cell}, '^\(|[-−–]'), '-', '')
    || replace(regexp_replace(${cell}, '[^0-9${mark}]', '', 'g'), ',', '.')`;
  return `coalesce(TRY_CAST(${plain} AS DOUBLE), TRY_CAST(${undressed} AS DOUBLE))`;
}

/** A column of numbers, however they are dressed. `forced`: the user says that it is one. */
export function asNumbers(
  column: Profile,
  evidence: Evidence,
  forced: boolean,
): Verdict | undefined {
  const numbers = ofKind(column, "number");
  if (numbers.length === 0 && !forced) return undefined;
  const gaps = gapsIn(column, "number", evidence.columns, forced);
  if (!gaps.sql) return gaps;
  const decimal = decimalOf(column, evidence);
  if (!decimal) return { notes: ["Kept as text, as the cells have different decimal marks"] };
  const { mark, certainty } = decimal;
  if (certainty === "open") return { question: whichMark(column) };

  const tagged = (part: number) => numbers.filter(({ tag }) => tag.split("|")[part]);
  const units = new Set(tagged(0).map(({ tag }) => tag.split("|")[0]?.toUpperCase()));
  if (units.size > 1 && !forced)
    return { notes: ["Kept as text, as the cells have different units"] };
  const flagged = tagged(1);
  if (flagged.length && !forced && !areFlags(column, evidence.columns))
    return {
      notes: [
        `Kept as text, with letters after numbers such as ${quoted(flagged[0]?.example ?? "")}`,
      ],
    };

  const [unit] = units;
  const isRescaled = unit === "%" && hasShares(column);
  const number = toNumber(gaps.sql, mark, column);
  const value = isRescaled
    ? `round(${number} / if(contains(${column.cell}, '%'), 100, 1), 12)`
    : number;
  const isWhole = !isRescaled && !has(column, "unmarked", ...FRACTIONS[mark]);
  const isDressed = numbers.some(
    ({ form }) => /^(dressed|grouped)/.test(form) || form === EITHER[mark === "." ? 1 : 0],
  );
  const isMarked = numbers.some(({ form }) => !/whole|unmarked/i.test(form));
  const guess = `The decimal mark could be either, and was taken to be a ${MARKS[mark]}`;
  return {
    sql: isWhole ? `${value}::BIGINT` : value,
    added: flagged.length
      ? { [`${column.name}_flag`]: `nullif(trim(regexp_extract(${gaps.sql}, '${FLAG}')), '')` }
      : undefined,
    notes: [
      mark === "," && isMarked && "Read with decimal commas",
      flagged.length > 0
        ? 'Read as numbers, with the flags after them in a column ending in "_flag"'
        : (unit || isDressed) &&
          `Read as numbers, without ${unit ? `the ${unit}` : "thousands separators and the like"}`,
      isRescaled && "Percentages were divided by 100, to match the shares beside them",
      certainty === "guessed" && mark === "." && guess,
      ...(gaps.notes ?? []),
    ],
    doubts: [certainty === "guessed" && mark === "," && guess, ...(gaps.doubts ?? [])],
    reading: isMarked && column.declared !== "number" ? { decimal: mark } : {},
  };
}

/** "12 b" may be a house's number, and "5 d" five days. Flags are on some figures of a statistic. */
function areFlags(column: Profile, columns: Profile[]): boolean {
  const flagsIn = (one: Profile) =>
    new Set(ofKind(one, "number").map(({ tag }) => tag.split("|")[1] ?? ""));
  const flags = [...flagsIn(column)];
  if (flags.every((flag) => !/^[a-z]/.test(flag))) return true;
  const isStatistic =
    /^\d{4}/.test(column.name) ||
    cellsIn(ofKind(column, "number").filter(({ form }) => !/whole/i.test(form))) > 0 ||
    columns.some((one) =>
      one.tallies.some(({ form, tag }) => form === "word" && tag.startsWith(":")),
    ) ||
    columns.some((one) => one !== column && [...flagsIn(one)].some(Boolean));
  return isStatistic && (flags.length > 1 || /^\d{4}/.test(column.name));
}

/** A spreadsheet holds 62.5% as 0.625, and a percentage that was typed as text as it was typed. */
function hasShares({ sample, declared }: Profile): boolean {
  const bare = sample.filter((cell) => /\d/.test(cell) && !cell.includes("%"));
  const size = (cell: string) => Math.abs(Number.parseFloat(cell.replace(",", ".")));
  return (
    bare.some((cell) => formOf(cell) !== "whole") &&
    bare.every((cell) => size(cell) <= (declared === "number" ? 2 : 1)) &&
    (declared === "number" || sample.some((cell) => cell.includes("%") && size(cell) > 2))
  );
}

function whichMark(column: Profile): Verdict["question"] {
  const examples = examplesOf(column, ...EITHER);
  const choice = (mark: Mark) => ({
    label: `The decimal mark is a ${MARKS[mark]}`,
    preview: examples.map((cell) =>
      String(Number(cell.replace(mark === "." ? /[^-\d.]/g : /[^-\d,]/g, "").replace(",", "."))),
    ),
    corrections: { decimal: mark },
  });
  return {
    text: `Does ${quoted(examples[0] ?? "")} have a decimal mark, or a separator for thousands?`,
    examples,
    choices: [choice("."), choice(",")],
  };
}
