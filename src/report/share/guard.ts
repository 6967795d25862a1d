import { type CitationJob, type CitedTable, CitedTables } from "../../citations/tables.ts";
import { titleOf } from "../../transcript/titles.ts";
import type { Source, Value } from "../../wire/values.ts";

export const WITHHELD_DOUBT =
  "There is a doubt about this data. Its wording is withheld, since it may quote withheld rows.";

/**
 * A value as a share may speak of it. Whatever a step wrote about withheld rows may quote them, as
 * a title does its filter, so a guarded value keeps none of its words and goes by its short name.
 */
export function asTold(value: Value, guarded: ReadonlySet<string>): Value {
  const { name, origin } = value;
  if (!guarded.has(name)) return value;
  return {
    ...value,
    title: titleOf({ name }),
    notes: [],
    origin: {
      ...origin,
      arguments: {},
      sources: origin.sources.map(bareSource),
      doubts: origin.doubts.length > 0 ? [WITHHELD_DOUBT] : [],
    },
  };
}

/** A link's address would lead a reader to the rows that were withheld. */
function bareSource({ note: _note, credit, ...source }: Source): Source {
  return { ...source, credit: URL.parse(credit ?? "")?.host || credit };
}

/** The tables behind a share's figures, which are described as the share may speak of them. */
export class ToldTables extends CitedTables {
  readonly #guarded: ReadonlySet<string>;

  constructor(job: CitationJob, guarded: ReadonlySet<string>) {
    super(job);
    this.#guarded = guarded;
  }

  override async open(name: string): Promise<CitedTable> {
    const table = await super.open(name);
    return { ...table, lineage: table.lineage.map((value) => asTold(value, this.#guarded)) };
  }
}
