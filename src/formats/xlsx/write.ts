import { createWriteStream } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Job } from "../../duckdb/parquet.ts";
import { type ExportTable, flatColumns, flatRows } from "../writing/table.ts";
import { escapeXml, SPREADSHEET_XMLNS, STYLES_XML, sheetValue, worksheetXml } from "./worksheet.ts";

/** Excel's limit, less the heading. Further rows go on further sheets. */
const SHEET_ROWS = 1_048_575;
const PACKAGE = "http://schemas.openxmlformats.org/package/2006";
const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const MEDIA = "application/vnd.openxmlformats-officedocument.spreadsheetml";

export async function writeWorkbook(
  table: ExportTable,
  { engine, scratch, signal }: Job,
): Promise<string> {
  const columns = flatColumns(table);
  async function* rowsFrom(offset: number): AsyncGenerator<unknown[][]> {
    const select = `SELECT to_json([${columns.map(sheetValue).join(", ")}]) AS cells
      FROM ${flatRows(table, columns)} LIMIT ${SHEET_ROWS} OFFSET ${offset}`;
    for await (const rows of engine.batches(select, { signal }))
      yield rows.map(({ cells }) => JSON.parse(String(cells)));
  }
  const stem = [...table.name].slice(0, 24).join("");
  const sheets = Array.from({ length: Math.ceil(table.rows / SHEET_ROWS) || 1 }, (_, index) => ({
    name: index ? `${stem} (${index + 1})` : stem,
    xml: worksheetXml(columns, rowsFrom(index * SHEET_ROWS)),
  }));
  const about = [
    ...table.credits,
    ...(table.geometryTypes ? ["Longitude and latitude, WGS 84 (EPSG:4326)"] : []),
  ];
  if (about.length) {
    sheets.push({
      name: "About the data",
      xml: worksheetXml([{ name: "Sources", type: "VARCHAR" }], [about.map((line) => [line])]),
    });
  }

  const { ZipFile } = await import("yazl");
  const zip = new ZipFile();
  const file = await scratch("xlsx");
  const output = createWriteStream(file);
  for (const [path, xml] of Object.entries(packageParts(sheets.map(({ name }) => name))))
    zip.addBuffer(Buffer.from(xml), path);
  const streams = sheets.map(({ xml }) =>
    Readable.from(xml).on("error", (error) => output.destroy(error)),
  );
  for (const [index, stream] of streams.entries())
    zip.addReadStream(stream, `xl/worksheets/sheet${index + 1}.xml`);
  zip.end();
  try {
    await pipeline(zip.outputStream, output, { signal });
  } finally {
    for (const stream of streams) stream.destroy();
  }
  return file;
}

/** The files that tie the sheets together. */
function packageParts(names: string[]): Record<string, string> {
  const each = (write: (number: number, name: string) => string) =>
    names.map((name, index) => write(index + 1, name)).join("");
  const relation = (id: string, type: string, target: string) =>
    `<Relationship Id="${id}" Type="${RELATIONS}/${type}" Target="${target}"/>`;
  const relations = (xml: string) =>
    `<Relationships xmlns="${PACKAGE}/relationships">${xml}</Relationships>`;
  const part = (path: string, type: string) =>
    `<Override PartName="/xl/${path}.xml" ContentType="${MEDIA}.${type}+xml"/>`;
  return {
    "[Content_Types].xml": `<Types xmlns="${PACKAGE}/content-types">
      <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
      ${part("workbook", "sheet.main")}${part("styles", "styles")}${each((n) => part(`worksheets/sheet${n}`, "worksheet"))}</Types>`,
    "_rels/.rels": relations(relation("book", "officeDocument", "xl/workbook.xml")),
    "xl/_rels/workbook.xml.rels": relations(
      each((n) => relation(`rId${n}`, "worksheet", `worksheets/sheet${n}.xml`)) +
        relation("styles", "styles", "styles.xml"),
    ),
    "xl/workbook.xml": `<workbook xmlns="${SPREADSHEET_XMLNS}" xmlns:r="${RELATIONS}"><sheets>
      ${each((n, name) => `<sheet name="${escapeXml(name)}" sheetId="${n}" r:id="rId${n}"/>`)}</sheets></workbook>`,
    "xl/styles.xml": STYLES_XML,
  };
}
