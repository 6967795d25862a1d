import { readFile } from "node:fs/promises";
import type { CellValue } from "hucre";
import type { ParseJob } from "../reading/stage.ts";
import { MAX_PARTS, type Table } from "../reading/table.ts";
import { Sheet, shown } from "./sheet.ts";

/** Every sheet of an Excel 97 or OpenDocument file. The library holds it all in memory. */
export async function parseSpreadsheet({
  file,
  folder,
  format,
}: ParseJob & { format: "xls" | "ods" }): Promise<Table[]> {
  const { readOds, readXls } = await import("hucre");
  const read = format === "xls" ? readXls : readOds;
  const { sheets } = await read(await readFile(file), { readStyles: true }).catch((cause) => {
    const kind =
      format === "xls"
        ? "an Office file with a password, or no workbook"
        : "no spreadsheet, or a damaged one";
    throw new Error(`It is ${kind}. Save it as XLSX or CSV.`, { cause });
  });
  if (sheets.length > MAX_PARTS) throw new Error(`It has more than ${MAX_PARTS} sheets.`);
  return sheets.flatMap(({ name, rows, cells, merges = [] }) => {
    const sheet = new Sheet(folder, merges);
    for (const [row, values] of rows.entries()) {
      const formatAt = (column: number) => cells?.get(`${row},${column}`)?.style?.numFmt ?? "";
      sheet.add(
        row,
        values.map((value, column) => cellOf(value, formatAt(column))),
      );
    }
    return sheet.finish(name) ?? [];
  });
}

function cellOf(value: CellValue, format: string): string | number | undefined {
  if (typeof value === "number") return shown(value, format.replace(/"[^"]*"|\[[^\]]*\]/g, ""));
  if (value instanceof Date) {
    const stamp = new Date(Math.round(value.getTime() / 1000) * 1000).toISOString().slice(0, 19);
    // A time of day is a date at the very start of the calendar.
    return stamp < "1900" ? stamp.slice(11) : stamp.replace("T00:00:00", "");
  }
  return value?.toString().replace(/^PT(\d\d)H(\d\d)M(\d\d)S$/, "$1:$2:$3");
}
