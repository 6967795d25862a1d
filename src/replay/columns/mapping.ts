import { Problem } from "../../base/problem.ts";
import { cut } from "../../base/text.ts";
import { aliasOf } from "../../state/library-names.ts";
import type { Reading } from "../../wire/reading.ts";
import type { Output, Recipe, RecipeStep } from "../../wire/recipes.ts";
import type { Mapping } from "../../wire/replays.ts";

/** What a person may call an input: its short name, its name in the library, or its file's. */
export function namesOf(step: RecipeStep, { name }: Output): string[] {
  return [name, aliasOf(name), step.arguments.file].filter((it) => typeof it === "string");
}

export function mappingFor(
  step: RecipeStep,
  output: Output,
  mapping: Mapping = {},
): Mapping[string] {
  const entries = namesOf(step, output).flatMap(
    (name) => (Object.hasOwn(mapping, name) && mapping[name]) || [],
  );
  // The short name is the most particular, and wins.
  entries.reverse();
  const columns = Object.assign({}, ...entries.map((entry) => entry.columns));
  return Object.assign({}, ...entries, { columns });
}

/** A misspelt name would leave a mapping unused, and nobody the wiser. */
export function checkMapping(mapping: Mapping, { steps }: Recipe): void {
  for (const [input, { columns = {} }] of Object.entries(mapping)) {
    const meant = steps.flatMap((step) =>
      step.outputs.filter((it) => namesOf(step, it).includes(input)),
    );
    const known = meant.flatMap((output) => output.columns ?? []);
    const stray = Object.keys(columns).find((name) => !known.includes(name));
    if (meant.length > 0 && stray === undefined) continue;
    const detail =
      meant.length === 0
        ? `The mapping names ${JSON.stringify(cut(input, 80))}, which the work did not read.`
        : `The mapping names a column ${JSON.stringify(cut(stray ?? "", 80))}, which ${input} did not have. The earlier names go on the left: ${cut(known.join(", "), 400)}.`;
    throw new Problem("invalid_mapping", detail);
  }
}

/**
 * One file's corrections, for another. A row's number says nothing of it, and a column goes by its
 * new name, or is passed over if `nameNow` gives none.
 */
export function carryReading(
  { keepRows: _kept, dropRows: _dropped, ...reading }: Reading,
  nameNow: (name: string) => string | null | undefined,
): Reading {
  const one = (name?: string) => (name && nameNow(name)) ?? undefined;
  const byColumn = <Choice>(choices?: Record<string, Choice>) => {
    const entries = Object.entries(choices ?? {}).flatMap(([name, choice]) => {
      const now = one(name);
      return now ? [[now, choice] as const] : [];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
  const [longitude, latitude] = [one(reading.longitude), one(reading.latitude)];
  const carried: Reading = {
    ...reading,
    types: byColumn(reading.types),
    missing: byColumn(reading.missing),
    fillDown: reading.fillDown?.flatMap((name) => one(name) ?? []),
    longitude: latitude && longitude,
    latitude: longitude && latitude,
    geometry: reading.geometry === "none" ? "none" : one(reading.geometry),
  };
  return Object.fromEntries(Object.entries(carried).filter(([, choice]) => choice !== undefined));
}

/** The doubt for a file whose rows were corrected by hand last time. */
export function lostCorrections({ keepRows, dropRows }: Reading): string[] {
  return keepRows?.length || dropRows?.length
    ? [
        "Rows of the earlier file were set aside or put back by hand. That was not done to this one.",
      ]
    : [];
}
