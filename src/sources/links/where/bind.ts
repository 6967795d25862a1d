import { Problem } from "../../../base/problem.ts";
import { typeOf } from "../../../duckdb/stored-table.ts";
import { columnNamed } from "../../../formats/columns/names.ts";
import { quoted, someNames } from "../../../formats/reading/table.ts";
import type { Column } from "../../../wire/values.ts";
import type { Field } from "../service.ts";
import { type Condition, type FieldType, type Literal, rewrite, type Test } from "./condition.ts";
import { invalidWhere } from "./parse.ts";

const NUMBER = /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

const HOLDS = {
  text: "text, which takes single quotes",
  number: "numbers",
  date: "dates, which are written as '2024-01-31' or '2024-01-31 13:00'",
  boolean: "true or false",
};

/** Gives each test its column's own name and type. Throws if a column is not there, or a value does not fit it. */
export function bind(condition: Condition | undefined, fields: Field[]): Condition | undefined {
  return rewrite(condition, (test) => bindTest(test, fields));
}

/** The part of a condition that is known to mean the same to a service as it does here. */
export function bindKnown(
  condition: Condition | undefined,
  fields: Field[],
): Condition | undefined {
  return rewrite(condition, (test) => {
    try {
      const bound = bindTest(test, fields);
      if (bound.type) return bound;
      return isAboutWords(bound) ? { ...bound, type: "text" } : undefined;
    } catch (error) {
      if (error instanceof Problem) return undefined;
      throw error;
    }
  });
}

/** Whatever a column's type turns out to be, only text can match a word. */
function isAboutWords({ operator, values }: Test): boolean {
  const isWord = (value: Literal) =>
    typeof value === "string" && /\p{L}{2}/u.test(value) && !/^(true|false)$/i.test(value);
  return ["=", "IN", "LIKE"].includes(operator) && values.every(isWord);
}

export function fieldsOf(columns: Column[]): Field[] {
  const types = { number: "number", time: "date", text: "text", boolean: "boolean" } as const;
  return columns.map((column) => {
    const type = typeOf(column);
    return {
      name: column.name,
      type: type === "shape" || type === "other" ? undefined : types[type],
    };
  });
}

function bindTest(test: Test, fields: Field[]): Test {
  const { name, type, coded } = columnNamed(test.column, fields);
  if (coded && isAboutCodes(test, coded))
    return bindTest({ ...test, column: coded.column }, fields);
  if (!type) return { ...test, column: name, type };
  const misfit = (what: string) =>
    invalidWhere(`${quoted(name)} holds ${HOLDS[type]}, so ${what} does not fit it.`);
  if (type !== "text" && (test.fold || test.operator.endsWith("LIKE")))
    throw misfit("a test of text");
  const values = test.values.map((value) => {
    const fitted = asType(value, type);
    if (fitted === undefined)
      throw misfit(typeof value === "string" ? quoted(value) : String(value));
    return fitted;
  });
  return { ...test, column: name, type, values };
}

/** People who know a layer write its codes, and everyone else its labels. */
function isAboutCodes(
  { column, fold, operator, values }: Test,
  { codes }: NonNullable<Field["coded"]>,
): boolean {
  if (fold || operator.endsWith("LIKE") || values.every((value) => codes.has(value as string)))
    return false;
  const known = new Set([...codes.values()].flat().map(String));
  const stranger = values.find((value) => typeof value === "string" && !known.has(value));
  if (stranger === undefined) return true;
  throw invalidWhere(
    `${quoted(column)} has no label or code ${quoted(String(stranger))}. Its labels are ${someNames([...codes.keys()], 30)}.`,
  );
}

function asType(value: Literal, type: FieldType): Literal | undefined {
  const text = String(value);
  if (type === "number") return NUMBER.test(text) ? value : undefined;
  if (type === "boolean") return /^(true|false)$/i.test(text) ? /^t/i.test(text) : undefined;
  if (type === "text") return typeof value === "string" ? value : undefined;
  const [, day = "", time = "00:00", zone = "Z"] = DATE.exec(text) ?? [];
  // JavaScript takes 30 February for a day in March.
  if (!day || !new Date(day).toJSON()?.startsWith(day)) return undefined;
  return new Date(`${day}T${time}${zone}`)
    .toJSON()
    ?.replace("T", " ")
    .replace(/(\.000)?Z$/, "");
}
