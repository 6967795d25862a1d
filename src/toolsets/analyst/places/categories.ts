import { Problem } from "../../../base/problem.ts";
import { nearest } from "../../../base/text.ts";
import type { Engine } from "../../../duckdb/engine.ts";
import { literal } from "../../../duckdb/sql.ts";
import { fold, foldSql } from "../../../sources/gazetteer/fold.ts";
import { EVERYDAY_WORDS, FALSE_SUBTYPES } from "./everyday-words.ts";

export interface CategoryFilter {
  /** A condition on flat places. */
  condition: string;
  /** What was looked for, in words. */
  described: string;
  /** The categories that it asks for, if it does. */
  categories?: string[];
  /** Terms of a list that mean nothing here. */
  unknown?: string[];
  /** Of a term that was read as a name: the categories here that have its words. */
  akin?: string[];
}

interface Meaning extends CategoryFilter {
  /** It was read as words of a name or brand: all of one, or a part. */
  name?: "whole" | "part";
}

const TOWNS = new Set(["town", "city", "village", "settlement"]);
const ANYTHING = new Set([
  "",
  "all",
  "any",
  "anything",
  "everything",
  "place",
  "all place",
  "poi",
  "business",
]);
/** "sushi" is a sushi_restaurant, and "toy" a toy_store. */
const ENDINGS = ["", "_restaurant", "_store", "_shop"];
const MAX_TERMS = 10;
const MAX_AKIN = 5;
/** The loosest first, so that "bed and breakfast or hotels" is two things. */
const SEPARATORS = [/[,;](?:\s*(?:and|or)\s)?|\s(?:and\/)?or\s/i, /\sand\s|[&+/]/i];

export function asksForTowns(words: string): boolean {
  const terms = SEPARATORS.reduce((parts, at) => parts.flatMap((part) => split(part, at)), [words]);
  return terms.every((term) => singulars(fold(term)).some((form) => TOWNS.has(form)));
}

/** Reads everyday words, Overture's categories, or else a brand or name. `held` is the data round about. */
export async function interpret(
  words: string,
  held: string,
  engine: Engine,
  signal: AbortSignal,
): Promise<CategoryFilter> {
  async function read(text: string, [separator, ...tighter]: RegExp[]): Promise<Meaning[]> {
    const terms = separator ? split(text, separator) : [text];
    if (separator && terms.length === 1) return read(text, tighter);
    // "bed and breakfast" and "Barnes & Noble" are one thing each.
    const whole = await interpretTerm(text, held, engine, signal);
    if (whole && (!whole.name || !separator)) return [whole];
    if (!separator || terms.length > MAX_TERMS) return [whole ?? nothing(text)];
    const parts = (await Promise.all(terms.map((term) => read(term, tighter)))).flat();
    const kinds = parts.map(({ categories }) => Boolean(categories));
    // "restaurant and bar" is a list, though it is in some place's name. "Pizza & Co" is that name.
    if (whole) return kinds.every(Boolean) || (kinds[0] && whole.name === "part") ? parts : [whole];
    // Where there is no AT&T, that does not mean every name with "at" in it.
    const isList =
      tighter.length > 0 || parts.some((part) => part.categories || part.name === "whole");
    return isList ? parts : [nothing(text)];
  }
  const meanings = await read(words, SEPARATORS);
  const wanted = meanings.filter((meaning) => !meaning.unknown);
  if (wanted.length === 0) throw await unknown(words, held, engine, signal);
  return {
    condition: wanted.map(({ condition }) => `(${condition})`).join(" OR "),
    described: [...new Set(wanted.map(({ described }) => described))].join(", or "),
    categories: wanted.flatMap(({ categories = [] }) => categories),
    unknown: meanings.flatMap((meaning) => meaning.unknown ?? []),
    akin: wanted.flatMap(({ akin = [] }) => akin),
  };
}

const nothing = (term: string): Meaning => ({ condition: "false", described: "", unknown: [term] });

/** Whole words of the name or the brand. */
export function byName(name: string): CategoryFilter {
  const key = literal(` ${fold(name)} `);
  return {
    condition: `contains(' ' || name_key || ' ', ${key}) OR (brand IS NOT NULL AND contains(' ' || ${foldSql("brand")} || ' ', ${key}))`,
    described: `name or brand ${JSON.stringify(name)}`,
  };
}

async function interpretTerm(
  term: string,
  held: string,
  engine: Engine,
  signal: AbortSignal,
): Promise<Meaning | undefined> {
  const key = fold(term);
  if (!key && !/^[\s*]*$/.test(term)) return undefined;
  const forms = singulars(key);
  if (forms.some((form) => ANYTHING.has(form)))
    return { condition: "true", described: "any category" };
  // An exact code, as an earlier result listed it, means that category alone.
  const everyday = term.includes("_")
    ? undefined
    : forms.map((form) => EVERYDAY_WORDS.get(form)).find(Boolean);
  if (everyday) return byCategory(everyday);

  const guesses = ENDINGS.flatMap((ending) =>
    forms.map((form) => form.replaceAll(" ", "_") + ending),
  );
  const kinds = guesses.map((guess) => byCategory([guess]));
  const named = byName(term);
  const hasWords = forms.map(
    (form) => `contains('_' || category || '_', ${literal(`_${form.replaceAll(" ", "_")}_`)})`,
  );
  const [row] = await engine.rows<Presence>(
    `SELECT [${kinds.map(({ condition }) => `bool_or(${condition})`).join(", ")}] AS kinds,
       bool_or(${named.condition}) AS inName,
       bool_or(${literal(key)} IN (name_key, ${foldSql("brand")})) AS isName,
       list(DISTINCT category ORDER BY category) FILTER (${hasWords.join(" OR ")}) AS akin
     FROM ${held}`,
    { signal },
  );
  const listed = guesses.find((guess) => [...EVERYDAY_WORDS.values()].flat().includes(guess));
  const kind = kinds.find((_, at) => row?.kinds[at]) ?? (listed ? byCategory([listed]) : undefined);
  if (kind || !row?.inName) return kind;
  return { ...named, name: row.isName ? "whole" : "part", akin: row.akin?.slice(0, MAX_AKIN) };
}

interface Presence {
  kinds: (boolean | null)[];
  inName: boolean | null;
  isName: boolean | null;
  akin: string[] | null;
}

function byCategory(categories: string[]): CategoryFilter {
  const codes = categories.map(literal);
  const descends = codes.map((code) => `list_contains(categories, ${code})`);
  const endings = categories.map((category) => `ends_with(category, ${literal(`_${category}`)})`);
  const exceptions = categories.flatMap((category) =>
    (Object.hasOwn(FALSE_SUBTYPES, category) ? (FALSE_SUBTYPES[category] ?? []) : []).map((start) =>
      literal(`${start}_${category}`),
    ),
  );
  return {
    condition: `${descends.join(" OR ")} OR basic_category IN (${codes.join(", ")})
      OR (len(categories) = 1 AND (${endings.join(" OR ")}) AND category NOT IN (${["''", ...exceptions].join(", ")}))`,
    described: `${categories.join(", ")} and subtypes`,
    categories,
  };
}

async function unknown(
  term: string,
  held: string,
  engine: Engine,
  signal: AbortSignal,
): Promise<Problem> {
  const rows = await engine.rows<{ category: string }>(
    `SELECT category FROM (SELECT unnest(categories) AS category FROM ${held})
     WHERE category IS NOT NULL GROUP BY category ORDER BY count(*) DESC, category`,
    { signal },
  );
  const present = rows.map(({ category }) => category);
  const words = fold(term).split(" ");
  const sharingAWord = present.filter((category) =>
    category
      .split("_")
      .some((part) => words.some((word) => word.length > 3 && singulars(word).includes(part))),
  );
  const close = [...new Set([...nearest(words.join("_"), present, 5), ...sharingAWord])].slice(
    0,
    8,
  );
  const advice =
    close.length > 0
      ? `Close categories here: ${close.join(", ")}.`
      : `Common categories here: ${present.slice(0, 12).join(", ") || "none"}.`;
  return new Problem(
    "unknown_category",
    `${JSON.stringify(term)} is not the category, brand or name of any place in or around this area. ${advice}`,
  );
}

function split(words: string, separator: RegExp): string[] {
  const terms = words.split(separator).map((term) => term.trim());
  return terms.some(Boolean) ? terms.filter(Boolean) : [words];
}

/** The words as given, and each singular that they could be the plural of. */
function singulars(key: string): string[] {
  const forms = [
    key.replace(/s$/, ""),
    key.replace(/ies$/, "y"),
    key.replace(/(ch|sh|s|x)es$/, "$1"),
    key.replace(/s (to|of) /, " $1 "),
  ];
  return [...new Set([key, ...forms])];
}
