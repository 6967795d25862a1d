import { parquetWriteFile } from "hyparquet-writer";

export type Columns = Record<string, Float64Array | number[]>;

/** Numbers as a Parquet file for DuckDB to read at once, so nothing is spent on making it small. */
export function writeColumns({ file, columns }: { file: string; columns: Columns }): void {
  const columnData = Object.entries(columns).map(([name, data]) => ({
    name,
    data,
    type: "DOUBLE" as const,
    encoding: "PLAIN" as const,
    nullable: false,
  }));
  parquetWriteFile({ filename: file, columnData, codec: "UNCOMPRESSED", statistics: false });
}
