import type { DuckDBConnection } from "@duckdb/node-api";
import type { GivenTable } from "./protocol.ts";

export async function createGiven(
  connection: DuckDBConnection,
  { name, columns, rows }: GivenTable,
): Promise<void> {
  const declared = Object.entries(columns).map(([column, type]) => `${column} ${type}`);
  await connection.run(`CREATE TEMP TABLE ${name} (${declared.join(", ")})`);
  const appender = await connection.createAppender(name);
  for (const cells of rows) {
    for (const cell of cells) {
      if (cell == null) appender.appendNull();
      else if (typeof cell === "number") appender.appendDouble(cell);
      else if (typeof cell === "string") appender.appendVarchar(cell);
      else appender.appendBlob(cell);
    }
    appender.endRow();
  }
  appender.closeSync();
}
