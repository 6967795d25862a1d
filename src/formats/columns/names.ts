import { Problem } from "../../base/problem.ts";
import { cleanText, cut } from "../../base/text.ts";
import { quoted, someNames } from "../reading/table.ts";

/** Tidy, and unique whatever their letter case, as SQL needs. */
export function columnNames(given: readonly string[], reserved: readonly string[] = []): string[] {
  // DuckDB numbers a stored table's rows under this name.
  const taken = new Set(["file_row_number", ...reserved]);
  return given.map((text, index) => {
    const tidy = cleanText(text).normalize().replace(/\s+/g, " ").trim();
    const stem = cut(tidy, 200) || `column_${index + 1}`;
    let name = stem;
    for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${stem}_${number}`;
    taken.add(name.toLowerCase());
    return name;
  });
}

/** The column that the user means, in any letter case. */
export function columnNamed<Named extends { name: string }>(name: string, columns: Named[]): Named {
  const column = columns.find((other) => other.name.toLowerCase() === name.trim().toLowerCase());
  if (column) return column;
  const names = someNames(
    columns.map((other) => other.name),
    30,
  );
  throw new Problem(
    "unknown_column",
    `There is no column ${quoted(name)}. The columns are ${names}.`,
  );
}

/** "pickupLat (°)" gives `pickup`, `lat`. */
export function wordsOf(name: string): string[] {
  const spaced = name.normalize("NFKC").replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ");
  return spaced.toLowerCase().match(/\p{L}+|\d+/gu) ?? [];
}

const CODE =
  /fips?$|fp$|^geoid|^zip(code)?$|^zcta$|^post(al)?code$|^(code|plz|insee|tract|tel)$|phone$/;
const MEASURE = /^(count|total|area|pop|population|rate|share|lines|n)$/;

/** Digits under such a name are a code, even when none starts with a zero. */
export function namesCode(name: string): boolean {
  const words = wordsOf(name);
  return words.some((word) => CODE.test(word)) && !words.some((word) => MEASURE.test(word));
}

const IDENTIFIER =
  /^(u?id|fid|objectid|key|ref|no|nr|number|house(number)?|version|state|county|district|place|block|route|room)$/;

/** Digits under such a name may name something. That is weaker evidence than `namesCode`. */
export function namesIdentifier(name: string): boolean {
  return namesCode(name) || IDENTIFIER.test(wordsOf(name).at(-1) ?? "");
}

export function namesYear(name: string): boolean {
  return /^(year|yr|jahr|année|annee|año|ano|anno|jaar|rok|år|год|年)$/i.test(name);
}

const DATE =
  /^(\p{L}*datum|(start|end|edit|creation)?date|datetime|timestamp|dt|fecha|dato|дата|日付|日期)$/u;
/** "Raised to date", "amount due by date", "ventas a la fecha". */
const AMOUNT_BY_DATE =
  /\b(to|by|per|bis|zum|hasta|la) (date|datum|fecha)\b|\b(amount|total|sum|count|days|value|cost|price|betrag|importe)\b/;

export function namesDate(name: string): boolean {
  const words = wordsOf(name);
  return words.some((word) => DATE.test(word)) && !AMOUNT_BY_DATE.test(words.join(" "));
}

const PAST =
  /^(birth\p{L}*|born|dob|built|opened|founded|established|created|hired|installed|issued|died|death|geb\p{L}*|naissance|nacimiento|nascimento)$/u;
const FUTURE =
  /^(expir\p{L}*|due|maturity|deadline|until|renewal|planned|ablauf|vencimiento|échéance)$/u;

/** Whether the name is of something that has happened, or that is still to come. */
export function tenseOf(name: string): "past" | "future" | undefined {
  const words = wordsOf(name);
  if (words.some((word) => FUTURE.test(word))) return "future";
  return words.some((word) => PAST.test(word)) ? "past" : undefined;
}

/** A name that dates are often kept under, though amounts are too. */
export function namesEvent(name: string): boolean {
  const isTime = (word: string) =>
    /^(time|day|when|start|end|closed|updated|modified|data)$/.test(word);
  return tenseOf(name) !== undefined || wordsOf(name).some(isTime);
}
