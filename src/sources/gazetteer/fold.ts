import { literal } from "../../duckdb/sql.ts";

/** Letters that have no accent to strip, and what people type for them. */
const LETTERS = { from: "łøıđðħŧəς", to: "loiddhtaσ" };
const SPELT_OUT = { ß: "ss", æ: "ae", œ: "oe", þ: "th", "&": " and " };
const APOSTROPHES = "'’‘`ʻʼʿ";

const REPLACEMENTS = new Map([
  ...[...(LETTERS.from + APOSTROPHES)].map((letter, at) => [letter, LETTERS.to[at] ?? ""] as const),
  ...Object.entries(SPELT_OUT),
]);
const REPLACED = new RegExp(`[${[...REPLACEMENTS.keys()].join("")}]`, "g");

/** A name without case, accents or punctuation, in any script: "Łódź" and "LODZ" fold alike. */
export function fold(text: string): string {
  return text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .normalize("NFC")
    .toLowerCase()
    .replace(REPLACED, (letter) => REPLACEMENTS.get(letter) ?? letter)
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
}

/** SQL that does to an expression exactly what `fold` does. */
export function foldSql(expression: string): string {
  const lettered = `translate(lower(strip_accents(${expression})), ${literal(LETTERS.from + APOSTROPHES)}, ${literal(LETTERS.to)})`;
  const spelt = Object.entries(SPELT_OUT).reduce(
    (sql, [from, to]) => `replace(${sql}, ${literal(from)}, ${literal(to)})`,
    lettered,
  );
  return `trim(regexp_replace(${spelt}, '[^\\p{L}\\p{N}]+', ' ', 'g'))`;
}
