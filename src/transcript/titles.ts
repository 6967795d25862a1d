import type { Source, Value } from "../wire/values.ts";
import type { Call } from "./calls.ts";

/** `search_area` as "Search area". */
export function humanize(name: string): string {
  const words = name.replaceAll("_", " ").trim();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** What a person calls a value. */
export function titleOf({ title, name }: Pick<Value, "title" | "name">): string {
  return (
    title ?? humanize(name.replace(/^spec(?=_\d+$)/, "chart").replace(/^rows(?=_\d+$)/, "result"))
  );
}

/** As a sentence, for a source that was read where it lives. */
export function whenFetched({ fetchedAt }: Source): string | undefined {
  return fetchedAt && `Fetched on ${fetchedAt.slice(0, 10)} at ${fetchedAt.slice(11, 19)} UTC.`;
}

/** Of the built-in tables whose names are not words. */
export const BUILT_IN_TITLES: ReadonlyMap<string, string> = new Map([
  ["natural_earth_countries", "countries"],
  ["natural_earth_places", "major cities"],
  ["us_states", "US states"],
  ["us_counties", "US counties"],
  ["us_counties_2017", "US counties of 2017"],
]);

/** A word with `_` in it, unless it is quoted, is SQL, or is a part of a longer name. */
const SHORT_NAME =
  /(?<![\w"“'`=.:/@-]|(?:FROM|JOIN) )(?:@state:)?([a-z][a-z\d]*(?:_[a-z\d]+)+)(?![\w(]|\.\w)/g;

/**
 * Tools and citations speak of tables by their names in SQL, as a model needs. A person knows them
 * by their titles: `joined_1` is “Evictions by county”.
 */
export function withTitles(text: string, titles: ReadonlyMap<string, string>): string {
  return text.replace(SHORT_NAME, (whole, name) => titles.get(name) ?? whole);
}

/** Whether what a call said is for someone who writes SQL: a list of tables, or a query's fault. */
export function speaksSql({ failure, arguments: given, read, made }: Call): boolean {
  return failure ? "sql" in given : read.length + Object.keys(made).length === 0;
}
