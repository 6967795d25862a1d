import { readParquet } from "../../duckdb/sql.ts";
import { typedRows } from "./documents.ts";
import type { StatisticsJob } from "./publisher.ts";

export interface Observation {
  value: number;
  year: number;
  flag?: string;
}

/** The table of `Figures`, from each area's name and each indicator's observations, by id. */
export async function tabulate(
  areas: Map<string, string>,
  series: Map<string, Observation>[],
  job: StatisticsJob,
): Promise<string> {
  const cellsOf = <Cell>(cells: (at: number) => Record<string, Cell>) =>
    Object.fromEntries(
      series.flatMap((_, at) =>
        Object.entries(cells(at)).map(([part, cell]) => [`${part}_${at}`, cell]),
      ),
    );
  const records = [...areas].map(([id, name]) => ({
    id,
    name,
    ...cellsOf((at) => ({ ...series[at]?.get(id) })),
  }));
  const types = cellsOf(() => ({ value: "DOUBLE", year: "INTEGER", flag: "VARCHAR" }));
  return readParquet(await typedRows(records, { id: "VARCHAR", name: "VARCHAR", ...types }, job));
}
