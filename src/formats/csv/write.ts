import type { Job } from "../../duckdb/parquet.ts";
import { identifier, literal } from "../../duckdb/sql.ts";
import { typeOf } from "../../duckdb/stored-table.ts";
import { asText, type ExportTable, flatColumns, flatRows } from "../writing/table.ts";

/** A spreadsheet runs a cell that starts so, unless it is only a signed number or a phone number. */
const FORMULA = String.raw`^\s*([=@]|[-+].*[^\d., +()-])|^[\t\r]`;

/** Text that a spreadsheet would run is given a leading apostrophe. */
export async function writeDelimited(
  table: ExportTable,
  separator: "," | "\t",
  { engine, scratch, signal }: Job,
): Promise<string> {
  const columns = flatColumns(table);
  const cells = columns.map((column) => {
    const text = asText(column);
    const isFreeText = ["text", "other"].includes(typeOf(column));
    const safe = isFreeText
      ? `if(regexp_matches(${text}, ${literal(FORMULA)}), '''' || ${text}, ${text})`
      : text;
    return `${safe} AS ${identifier(new RegExp(FORMULA).test(column.name) ? `'${column.name}` : column.name)}`;
  });
  const file = await scratch("csv");
  await engine.run(
    `COPY (SELECT ${cells.join(", ")} FROM ${flatRows(table, columns)}) TO ${literal(file)}
     (FORMAT csv, HEADER, DELIMITER ${literal(separator)})`,
    { signal },
  );
  return file;
}
