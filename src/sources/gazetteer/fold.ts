import { literal } from "../../duckdb/sql.ts";

/** Letters that have no accent to strip, and what people type for them. */
const LETTERS = Object.fromEntries(
  "ł:l ø:o ı:i đ:d ð:d ħ:h ŧ:t ə:a ς:σ ß:ss æ:ae œ:oe þ:th ’: ‘: ʻ: ʼ: ʿ:"
    .split(" ")
    .map((pair) => [pair.charAt(0), pair.slice(2)]),
);
const ASCII_SIGNS = { "'": "", "`": "", "&": " and " };

const REPLACEMENTS = new Map(Object.entries({ ...LETTERS, ...ASCII_SIGNS }));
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
  const replacing = (table: Record<string, string>, text: string) =>
    Object.entries(table).reduce(
      (sql, [from, to]) => `replace(${sql}, ${literal(from)}, ${literal(to)})`,
      text,
    );
  const isAscii = `strlen(${expression}) = length(${expression})`;
  const lettered = `if(${isAscii}, lower(${expression}), ${replacing(LETTERS, `lower(strip_accents(${expression}))`)})`;
  const folded = `trim(regexp_replace(${replacing(ASCII_SIGNS, lettered)}, '[^\\p{L}\\p{N}]+', ' ', 'g'))`;
  // Most names are plain words, and seeing that is far cheaper than replacing in them.
  const isPlain = `regexp_full_match(${expression}, '[A-Za-z0-9]+( [A-Za-z0-9]+)*')`;
  return `if(${isPlain}, lower(${expression}), ${folded})`;
}
