import { Problem } from "../../base/problem.ts";
import { count } from "../../base/text.ts";
import type { PostgisSourceConfig } from "../../config/file.ts";
import type { Config } from "../../config/index.ts";
import type { Source } from "../../wire/values.ts";
import { createPostgis, type Fetched } from "../postgis/index.ts";
import { isShape, mainShape, type RemoteColumn } from "../postgis/table.ts";
import type { CatalogSource, Described, OpenSource } from "./source.ts";

/** Read afresh by each call, so that no answer rests on a stale copy. */
export function postgisSource(
  described: Described,
  declared: PostgisSourceConfig,
  config: Config,
): CatalogSource {
  const { name } = described;
  const postgis = createPostgis(name, declared, config);

  function opened({ file, table }: Fetched): OpenSource {
    const fetchedAt = new Date().toISOString();
    const source: Source = { ...described.source, note: "Read from its database.", fetchedAt };
    const doubts = table.isRestricted
      ? [`The database shows this server only some rows of ${name}, by row-level security.`]
      : [];
    return { table: { name, file }, source, doubts };
  }

  const tooLargeForQuery = (size: string) =>
    new Problem("too_large", `${name} has ${size}, so query does not fetch it whole.`, {
      fixHint:
        "fetch_rows filters and aggregates it in its database. query can then read that result.",
    });
  const tooLargeToKeep = (size: string) =>
    new Problem("too_large", `The answer has ${size}, so none of it was kept.`, {
      fixHint: "Narrow it with where, area or columns, or summarise it with aggregates.",
    });

  return {
    ...described,
    async open(job) {
      const limit = { maxRows: config.MAX_SOURCE_ROWS, tooLarge: tooLargeForQuery };
      return opened(await postgis.fetch({}, limit, job));
    },
    remote: {
      async fetch(request, job) {
        const limit = { maxRows: config.MAX_QUERY_ROWS, tooLarge: tooLargeToKeep };
        const fetched = await postgis.fetch(request, limit, job);
        const shape = mainShape(fetched.table)?.shape;
        return {
          ...opened(fetched),
          file: fetched.file,
          hasOnlyPoints: /^Point/.test(shape ?? ""),
        };
      },
      async sample(wanted, job) {
        const { counted, estimate, ...fetched } = await postgis.sample(wanted, job);
        const { comment, columns } = fetched.table;
        return {
          ...opened(fetched),
          ...sizeOf(counted, estimate, config.MAX_SOURCE_ROWS),
          meaning: declared.description ?? comment ?? described.meaning,
          columns: Object.fromEntries(columns.map((column) => [column.name, meaningOf(column)])),
        };
      },
    },
  };
}

function sizeOf(counted: number | undefined, estimate: number, most: number) {
  if (counted === undefined) return { size: "too slow to count" };
  if (counted <= most) return { size: count(counted, "row"), rows: counted };
  const guess = Number(estimate.toPrecision(2));
  const size = guess > most ? `an estimated ${count(guess, "row")}` : `over ${count(most, "row")}`;
  return { size };
}

function meaningOf(column: RemoteColumn): string {
  const { comment, shape, storedAs, name, type } = column;
  const facts = isShape(column)
    ? [shape !== "Geometry" && shape, storedAs !== name && `the table's ${storedAs}`]
    : [
        type.startsWith("_") && "an array in the database",
        /^jsonb?$/.test(type) && `${type} in the database`,
      ];
  return [comment, ...facts].filter(Boolean).join("; ");
}
