import { literal } from "../../duckdb/sql.ts";

/** Letters that have no accent to strip, and what people type for them. Hindi's nukta is often left out. */
const LETTERS = Object.fromEntries(
  "ł:l ø:o ı:i đ:d ð:d ħ:h ŧ:t ə:a ς:σ ß:ss æ:ae œ:oe þ:th ’: ‘: ʻ: ʼ: ʿ: \u093c:"
    .split(" ")
    .map((pair) => [pair.charAt(0), pair.slice(2)]),
);
const ASCII_SIGNS = { "'": "", "`": "", "&": " and " };

/** India's, South-East Asia's and kana, whose marks are not accents: バリ is Bali, and パリ is Paris. */
const MARKED_SCRIPTS = "\u0900-\u109f\u1780-\u17ff\u3040-\u30ff";
const ACCENT = new RegExp(String.raw`(?![${MARKED_SCRIPTS}])\p{M}`, "gu");

const REPLACEMENTS = new Map(Object.entries({ ...LETTERS, ...ASCII_SIGNS }));
const REPLACED = new RegExp(`[${[...REPLACEMENTS.keys()].join("")}]`, "g");

export function withoutAccents(text: string): string {
  return text.normalize("NFD").replace(ACCENT, "").normalize("NFC");
}

/** A name without case, accents or punctuation, in any script: "Łódź" and "LODZ" fold alike. */
export function fold(text: string): string {
  return withoutAccents(text)
    .toLowerCase()
    .replace(REPLACED, (letter) => REPLACEMENTS.get(letter) ?? letter)
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ")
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
  const lettered = `if(${isAscii}, lower(${expression}), ${replacing(LETTERS, `lower(${withoutAccentsSql(expression)})`)})`;
  const folded = `trim(regexp_replace(${replacing(ASCII_SIGNS, lettered)}, '[^\\p{L}\\p{M}\\p{N}]+', ' ', 'g'))`;
  // Most names are plain words, and seeing that is far cheaper than replacing in them.
  const isPlain = `regexp_full_match(${expression}, '[A-Za-z0-9]+( [A-Za-z0-9]+)*')`;
  return `if(${isPlain}, lower(${expression}), ${folded})`;
}

/** DuckDB's own function takes every mark for an accent. */
export function withoutAccentsSql(expression: string): string {
  const runs = `regexp_extract_all(${expression}, '[${MARKED_SCRIPTS}]+|[^${MARKED_SCRIPTS}]+')`;
  const isMarked = (text: string) => `regexp_matches(${text}, '[${MARKED_SCRIPTS}]')`;
  const each = `lambda _run: if(${isMarked("_run")}, _run, strip_accents(_run))`;
  return `if(${isMarked(expression)}, nfc_normalize(list_aggr(list_transform(${runs}, ${each}), 'string_agg', '')), strip_accents(${expression}))`;
}
