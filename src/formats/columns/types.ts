import { count } from "../../base/text.ts";
import { identifier, literal } from "../../duckdb/sql.ts";
import type { Reading } from "../../wire/files.ts";
import { quoted, someNames } from "../reading/table.ts";
import { coordinatePairs, namesCode, namesDate } from "./names.ts";
import type { ColumnProfile } from "./profile.ts";
import type { Spelling } from "./spellings.ts";

export interface StagedColumn {
  name: string;
  /** SQL for its text. */
  cell: string;
  profile: ColumnProfile;
}

export interface TypingHints {
  reading: Reading;
  /** The file spells numbers one way only, and says which values are numbers. */
  typed?: boolean;
}

/** Sentences that end in a list of the columns that they are true of. */
type Remarks = Map<string, string[]>;

const MARKS = { ".": "point", ",": "comma" };
const ORDERS = { dmy: "day first", mdy: "month first" };

/** A column gets a type only if every cell fits it. Otherwise it stays text, and a note says why. */
export function typeColumns(
  columns: StagedColumn[],
  { reading, typed }: TypingHints,
): { expressions: string[]; notes: string[]; reading: Reading } {
  const evidence = columns.filter(({ name }) => !namesCode(name));
  // In a workbook, a true number has a point whatever the text beside it has.
  const decimal = reading.decimal ?? (reading.separator ? settled(evidence, "decimal") : undefined);
  const dateOrder = reading.dateOrder ?? settled(evidence, "dateOrder");
  const coordinates = coordinatePairs(columns.map(({ name }) => name)).flatMap(Object.values);
  const remarks: Remarks = new Map();
  const used: Reading = {};

  const expressions = columns.map(({ name, cell, profile }) => {
    const remark = (sentence: string) =>
      remarks.set(sentence, [...(remarks.get(sentence) ?? []), name]);
    const as = (sql: string) => `${sql} AS ${identifier(name)}`;
    const isSerial = !typed && namesDate(name) && profile.fitting().some(({ serial }) => serial);
    let options = profile.fitting().filter(({ serial = false }) => serial === isSerial);
    if (isSerial) remark("Read as a spreadsheet's numbers for dates");
    if (options[0]?.kind === "number") {
      if (!typed && namesCode(name)) {
        remark("Kept as text, being codes");
        return as(cell);
      }
      if (profile.units.size > 1) {
        remark("Kept as text, as the cells have different units");
        return as(cell);
      }
      if (!typed)
        options = options.filter((one) => one.decimal === (reading.decimal ?? one.decimal));
    }
    let [spelling] = options;
    if (!spelling) {
      const reason = whyText(profile, reading);
      if (reason) remark(reason);
      return as(cell);
    }

    const marked = profile.has["."] || profile.has[","];
    if (spelling.decimal && marked && !typed) {
      if (differ(options, "decimal") && !coordinates.includes(name)) {
        const mark = decimal ?? (reading.separator === ";" && profile.has[","] ? "," : ".");
        spelling = options.find((one) => one.decimal === mark) ?? spelling;
        if (!decimal && (profile.has[","] || reading.separator === ";")) {
          remark(
            `The decimal mark could be either, and was taken to be a ${MARKS[mark]} (set decimal to change that)`,
          );
        }
      }
      used.decimal ??= spelling.decimal;
      if (spelling.decimal === ",") remark("Read with decimal commas");
    }
    if (spelling.dateOrder) {
      spelling = differ(options, "dateOrder")
        ? options.find((one) => one.dateOrder === dateOrder)
        : spelling;
      used.dateOrder ??= spelling?.dateOrder;
      if (!spelling?.dateOrder) {
        remark(
          "Kept as text, as the dates could be day first or month first (set dateOrder to dmy or mdy)",
        );
        return as(cell);
      }
      remark(`Dates were read ${ORDERS[spelling.dateOrder]}`);
    }
    const [unit] = profile.units;
    if (spelling.dressed)
      remark(
        `Read as numbers, without ${unit ? `the ${unit}` : "thousands separators and the like"}`,
      );
    const marks = [...profile.missing].filter(([mark]) => mark);
    if (marks.length) {
      const cells = count(
        marks.reduce((sum, [, times]) => sum + times, 0),
        "cell",
      );
      remark(`Read as missing, ${cells} of ${someNames(marks.map(([mark]) => mark))}`);
    }
    const missing = [...profile.missing.keys()].map(literal);
    const present = missing.length ? `if(${cell} IN (${missing}), NULL, ${cell})` : cell;
    return as(`(${spelling.convert(present)})::${typeOf(spelling, profile)}`);
  });

  const notes = [...remarks].map(([sentence, names]) => `${sentence}: ${someNames(names)}.`);
  return { expressions, notes, reading: used };
}

function typeOf({ kind, zoned, decimal = "." }: Spelling, { has }: ColumnProfile): string {
  if (kind === "boolean") return "BOOLEAN";
  if (kind === "number") return has[decimal] || has.exponent ? "DOUBLE" : "BIGINT";
  if (zoned) return "TIMESTAMPTZ";
  return has[":"] ? "TIMESTAMP" : "DATE";
}

function differ(spellings: Spelling[], choice: "decimal" | "dateOrder"): boolean {
  return new Set(spellings.map((spelling) => spelling[choice])).size > 1;
}

/** The choice on which all the columns that allow only one agree. */
function settled<Choice extends "decimal" | "dateOrder">(
  columns: StagedColumn[],
  choice: Choice,
): Spelling[Choice] | undefined {
  const sure = columns.flatMap(({ profile }) => {
    const options = profile.fitting();
    const marked = choice === "dateOrder" || profile.has["."] || profile.has[","];
    return marked && !differ(options, choice) && options[0]?.[choice] ? [options[0]] : [];
  });
  return differ(sure, choice) ? undefined : sure[0]?.[choice];
}

/** Only a column that looks like numbers or dates needs an explanation. */
function whyText({ trials, filled }: ColumnProfile, { decimal }: Reading): string | undefined {
  const [nearest] = trials
    .filter(
      ({ spelling }) => !spelling.serial && (!decimal || (spelling.decimal ?? decimal) === decimal),
    )
    .toSorted((a, b) => a.misfits - b.misfits);
  if (!nearest?.firstMisfit) return undefined;
  if (/^0\d+$/.test(nearest.firstMisfit)) return "Kept as text, being codes";
  if (nearest.misfits > filled / 2) return undefined;
  const { misfits, firstMisfit, spelling } = nearest;
  return `Kept as text, with no ${spelling.kind} in ${count(misfits, "cell")} such as ${quoted(firstMisfit)}`;
}
