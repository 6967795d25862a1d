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

export function asksForTowns(words: string): boolean {
  return termsIn(words).every((term) => singulars(fold(term)).some((form) => TOWNS.has(form)));
}

/** Reads everyday words, Overture's categories, or else a brand or name. `held` is the data round about. */
export async function interpret(
  words: string,
  held: string,
  engine: Engine,
  signal: AbortSignal,
): Promise<CategoryFilter> {
  const one = (term: string) => interpretTerm(term, held, engine, signal);
  // "bed and breakfast" and "Barnes & Noble" are one thing each.
  const whole = await one(words);
  if (whole) return whole;
  const terms = termsIn(words);
  const meanings =
    terms.length > 1 && terms.length <= MAX_TERMS ? await Promise.all(terms.map(one)) : [];
  const wanted = meanings.filter((meaning) => meaning !== undefined);
  if (wanted.length === 0) throw await unknown(words, held, engine, signal);
  return {
    condition: wanted.map(({ condition }) => `(${condition})`).join(" OR "),
    described: wanted.map(({ described }) => described).join(", or "),
    categories: wanted.flatMap(({ categories = [] }) => categories),
    unknown: terms.filter((_, at) => !meanings[at]),
  };
}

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
): Promise<CategoryFilter | undefined> {
  const forms = singulars(fold(term));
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
  const options = [...guesses.map((guess) => byCategory([guess])), byName(term)];
  const [row] = await engine.rows<{ present: (boolean | null)[] }>(
    `SELECT [${options.map(({ condition }) => `bool_or(${condition})`).join(", ")}] AS present FROM ${held}`,
    { signal },
  );
  const listed = guesses.find((guess) => [...EVERYDAY_WORDS.values()].flat().includes(guess));
  const present = options.find((_, at) => row?.present[at]);
  return listed && (!present || present === options.at(-1)) ? byCategory([listed]) : present;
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

function termsIn(words: string): string[] {
  const terms = words
    .split(/,|;|\s(?:and|or)\s/i)
    .map((term) => term.trim())
    .filter(Boolean);
  return terms.length > 0 ? terms : [words];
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
