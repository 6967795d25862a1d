import { Problem } from "../base/problem.ts";
import { cut } from "../base/text.ts";
import { type ReservedWords, sqlName } from "./names.ts";

/** A copy's short name is longer, and must not be cut. */
const MAX_NAME_LENGTH = 32;
const VERSIONED = /^(.+)_v([1-9]\d{0,5})$/;
const COPY = /^(.+)_kept(?:_\d+)?$/;

/** `stores` is the newest version, and `stores_v2` the second. */
export function parseAlias(alias: string): { name: string; version?: number } {
  const [, name = alias, version] = VERSIONED.exec(alias) ?? [];
  return { name, version: version ? Number(version) : undefined };
}

/** A thread's copies of `stores` are `stores_kept`, `stores_kept_2` and so on. */
export function copyStem(alias: string): string {
  return `${alias}_kept`;
}

/** What a thread's value is a copy of, going by its name. */
export function aliasOf(shortName: string): string | undefined {
  return COPY.exec(shortName)?.[1];
}

/** The name in lower case. Refuses one that SQL would need quotes for, or that means something else. */
export function libraryName(given: string, reserved: ReservedWords, sources: string[]): string {
  const name = given.toLowerCase();
  const refuse = (why: string, other: string) =>
    new Problem("invalid_name", `${JSON.stringify(cut(given, 80))} ${why}. Try ${other}.`);
  const plain = sqlName(name, reserved);
  if (plain !== name) throw refuse("would not work as a table's name in SQL", plain);
  if (name.length > MAX_NAME_LENGTH)
    throw refuse(`has over ${MAX_NAME_LENGTH} letters`, "a shorter one");
  if (sources.includes(name)) throw refuse("is the name of a built-in source", `my_${name}`);
  const stem = VERSIONED.exec(name)?.[1] ?? aliasOf(name);
  if (stem) throw refuse("reads as a version of another name", stem);
  return name;
}
