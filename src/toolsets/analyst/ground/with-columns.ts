import { type Job, selectToParquet } from "../../../duckdb/parquet.ts";
import { identifier, readParquet } from "../../../duckdb/sql.ts";
import type { StoredTable } from "../../../duckdb/stored-table.ts";
import { slowWorkers } from "../../../raster/pool.ts";

/** Numbers with one for each row, in which NaN is NULL; or SQL over those, which are `added`. */
export type Added = Record<string, Float64Array | string>;

/** A layer's rows with further columns. One of its own that has such a name is kept under another. */
export async function withColumns(layer: StoredTable, added: Added, job: Job) {
  const numbers = Object.entries(added).flatMap(([name, values]) =>
    typeof values === "string" ? [] : [[name, values.slice(0, layer.rows)] as const],
  );
  const figures = await job.scratch("parquet");
  const task = { file: figures, columns: Object.fromEntries(numbers) };
  await slowWorkers.run("writeColumns", task, { signal: job.signal });

  const taken = new Set([
    ...layer.columns.map(({ name }) => name.toLowerCase()),
    ...Object.keys(added),
  ]);
  const notes: string[] = [];
  const own = layer.columns
    .filter(({ name }) => name !== "geometry")
    .map(({ name }) => {
      if (!Object.hasOwn(added, name.toLowerCase())) return { from: name, name };
      let other = `${name}_original`;
      for (let copy = 2; taken.has(other.toLowerCase()); copy++) other = `${name}_original_${copy}`;
      notes.push(`Its own ${name} is kept as ${other}.`);
      return { from: name, name: other };
    });
  const cells = [
    ...own.map(({ from, name }) => `layer.${identifier(from)} AS ${identifier(name)}`),
    ...Object.entries(added).map(([name, values]) => {
      const column = identifier(name);
      return `${typeof values === "string" ? values : `nullif(added.${column}, 'NaN')`} AS ${column}`;
    }),
  ];
  const select = `SELECT ${cells.join(", ")}, layer.geometry
    FROM ${readParquet(layer.file)} AS layer POSITIONAL JOIN ${readParquet(figures)} AS added`;
  const label = own.find(({ name }) => /^name$/i.test(name)) ?? own[0];
  return { file: await selectToParquet(select, job), notes, labels: label ? [label.name] : [] };
}
