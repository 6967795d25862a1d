import { identifier } from "../../duckdb/sql.ts";
import { typeOf } from "../../duckdb/stored-table.ts";
import type { Column } from "../../wire/values.ts";
import { asText } from "../writing/table.ts";

export const SPREADSHEET_XMLNS = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const MAX_CELL_CHARACTERS = 32_767;

/** Places in the `cellXfs` below. */
const STYLE = { date: 1, time: 2, heading: 3 };

export const STYLES_XML = `<styleSheet xmlns="${SPREADSHEET_XMLNS}">
<numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/><numFmt numFmtId="165" formatCode="yyyy-mm-dd hh:mm:ss"/></numFmts>
<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>
<cellXfs count="4"><xf/><xf numFmtId="164" applyNumberFormat="1"/><xf numFmtId="165" applyNumberFormat="1"/><xf fontId="1" applyFont="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>`;

/** SQL for a cell as a spreadsheet holds it: a number if that loses nothing, and otherwise text. */
export function sheetValue(column: Column): string {
  const cell = identifier(column.name);
  const either = (isNumber: string, number: string) =>
    `if(${isNumber}, to_json(${number}), to_json(${asText(column)}))`;
  switch (typeOf(column)) {
    case "boolean":
      return `to_json(${cell})`;
    case "number":
      return either(
        column.type.includes("INT") ? `abs(${cell}::DOUBLE) < 1e15` : `isfinite(${cell}::DOUBLE)`,
        cell,
      );
    case "time":
      return either(`year(${cell}) BETWEEN 1901 AND 9999`, `epoch(${cell}) / 86400 + 25569`);
    default:
      return `to_json(${asText(column)})`;
  }
}

/** The XML of one sheet, under a heading row that stays in view. */
export async function* worksheetXml(
  columns: Column[],
  batches: AsyncIterable<unknown[][]> | unknown[][][],
): AsyncGenerator<Buffer> {
  const letters = columns.map((_, index) => columnLetters(index));
  const styles = columns.map((column) =>
    typeOf(column) !== "time" ? 0 : column.type === "DATE" ? STYLE.date : STYLE.time,
  );
  let number = 0;
  const row = (cells: unknown[], style?: number) => {
    number++;
    const xml = cells.map((cell, index) =>
      cellXml(cell, `r="${letters[index]}${number}" s="${style ?? styles[index]}"`),
    );
    return `<row r="${number}">${xml.join("")}</row>`;
  };
  yield Buffer.from(`<?xml version="1.0" encoding="UTF-8"?>
<worksheet xmlns="${SPREADSHEET_XMLNS}"><sheetViews><sheetView workbookViewId="0">
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>
<cols><col min="1" max="${columns.length}" width="20" customWidth="1"/></cols>
<sheetData>${row(
    columns.map(({ name }) => name),
    STYLE.heading,
  )}`);
  for await (const rows of batches) yield Buffer.from(rows.map((cells) => row(cells)).join(""));
  yield Buffer.from("</sheetData></worksheet>");
}

/** Text is always a string cell, so "=1+1" is never a formula. */
function cellXml(cell: unknown, attributes: string): string {
  if (cell === null) return "";
  if (typeof cell === "number") return `<c ${attributes}><v>${cell}</v></c>`;
  if (typeof cell === "boolean") return `<c ${attributes} t="b"><v>${Number(cell)}</v></c>`;
  const text = String(cell);
  const fitting =
    text.length > MAX_CELL_CHARACTERS
      ? "(too long for a spreadsheet: export as GeoPackage or CSV)"
      : text;
  return `<c ${attributes} t="inlineStr"><is><t xml:space="preserve">${escapeXml(fitting)}</t></is></c>`;
}

/** XML cannot hold control characters, so spreadsheets write them as `_x0007_`. */
export function escapeXml(text: string): string {
  return text
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(
      /[^\P{Cc}\t\n]|[\uFFFE\uFFFF]|_(?=x[0-9a-fA-F]{4}_)/gu,
      (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`,
    );
}

function columnLetters(index: number): string {
  return (
    (index < 26 ? "" : columnLetters(Math.floor(index / 26) - 1)) +
    String.fromCharCode(65 + (index % 26))
  );
}
