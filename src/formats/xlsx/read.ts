import { count } from "../../base/text.ts";
import { child, descendants, eachElement, type XmlElement } from "../../base/xml.ts";
import { decode } from "../reading/decode.ts";
import { Grid } from "../reading/grid.ts";
import type { ParseJob } from "../reading/stage.ts";
import { MAX_PARTS, type Table } from "../reading/table.ts";

export interface WorkbookJob extends Omit<ParseJob, "file"> {
  /** The unpacked files, by their names in the archive. */
  members: Map<string, string>;
}

interface Book {
  strings: string[];
  /** Number formats, by a cell's style. */
  formats: string[];
  from1904: boolean;
}

/** Only the kind matters: Excel's built-in formats have numbers and no code in the file. */
function builtInFormat(id: number): string {
  if ((id >= 18 && id <= 21) || id === 45 || id === 47) return "h:m";
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? "y-m-d" : "";
}

/** Every sheet of an XLSX file, with each cell as the text that a CSV file would hold. */
export async function parseWorkbook({ members, folder, reading }: WorkbookJob): Promise<Table[]> {
  const read = async (name: string, ...rest: [string[], Parameters<typeof eachElement>[2]]) => {
    const file = members.get(name);
    if (file) await eachElement(decode(file, "utf-8").chunks, ...rest);
  };
  const book: Book = { strings: [], formats: [], from1904: false };
  const codes = new Map<string | undefined, string | undefined>();
  const targets = new Map<string | undefined, string | undefined>();
  const sheets: { name?: string; path: string }[] = [];

  await read("xl/sharedStrings.xml", ["si"], (item) => book.strings.push(richText(item)));
  await read("xl/styles.xml", ["numFmt", "xf"], ({ name, attributes }, ancestors) => {
    const { numFmtId, formatCode } = attributes;
    const within = ancestors.at(-1)?.name;
    if (name === "numFmt" && within === "numFmts")
      codes.set(numFmtId, formatCode?.replace(/"[^"]*"|\[[^\]]*\]|[_*].|\\[^-]|\\/g, ""));
    if (within === "cellXfs")
      book.formats.push(codes.get(numFmtId) ?? builtInFormat(Number(numFmtId)));
  });
  await read("xl/_rels/workbook.xml.rels", ["Relationship"], ({ attributes }) =>
    targets.set(attributes.Id, attributes.Target),
  );
  await read("xl/workbook.xml", ["sheet", "workbookPr"], ({ name, attributes }) => {
    book.from1904 ||= /^(1|true)$/.test(attributes.date1904 ?? "");
    const id = Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1];
    const path = `xl/${targets.get(id)?.replace(/^\/?xl\//, "")}`;
    if (name === "sheet") sheets.push({ name: attributes.name, path });
  });
  if (sheets.length > MAX_PARTS) throw new Error(`It has more than ${MAX_PARTS} sheets.`);

  const tables: Table[] = [];
  for (const { name, path } of sheets) {
    const grid = new Grid(folder, reading);
    let number = 0;
    let uncomputed = 0;
    await read(path, ["row"], (row) => {
      const cells: string[] = [];
      for (const cell of row.children) {
        const text = cellText(cell, book);
        if (child(cell, "f") && !text && cell.attributes.t !== "str") uncomputed++;
        const column = columnOf(cell.attributes.r) ?? cells.length;
        if (text || column === cells.length) cells[column] = text;
      }
      number = Number(row.attributes.r) || number + 1;
      grid.add(
        number,
        Array.from(cells, (cell) => cell ?? ""),
      );
    });
    const table = grid.finish();
    if (uncomputed) {
      table?.notes.push(
        `Left ${count(uncomputed, "formula")} empty, as the file holds no result. Open it in a spreadsheet and save it again.`,
      );
    }
    if (table) tables.push({ ...table, part: name });
  }
  return tables;
}

function cellText(cell: XmlElement, { strings, formats, from1904 }: Book): string {
  const { t: type = "n", s: style } = cell.attributes;
  if (type === "inlineStr") return richText(child(cell, "is"));
  const value = child(cell, "v")?.text ?? "";
  if (type === "s") return strings[Number(value)] ?? "";
  if (type === "b") return String(value === "1");
  if (type !== "n" || !value) return value;

  const number = Number(value);
  const format = formats[Number(style)] ?? "";
  // A ZIP or FIPS code is often a number that is only shown with its zeros.
  if (/^00+$/.test(format) && /^\d+$/.test(String(number)))
    return String(number).padStart(format.length, "0");
  const isDate = /[dy]|mmm/i.test(format);
  if (!(isDate || (/h|m:s/i.test(format) && number < 1)) || !(number >= 0 && number < 2_958_466))
    return String(number);
  // Excel counts a 29 February 1900.
  const epoch = from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, number < 60 ? 31 : 30);
  const stamp = new Date(epoch + Math.round(number * 86_400) * 1000).toISOString().slice(0, 19);
  return isDate ? stamp.replace("T00:00:00", "") : stamp.slice(11);
}

/** Without the pronunciation guides of Japanese text. */
function richText(item: XmlElement | undefined): string {
  const runs = (item?.children ?? []).flatMap((part) => {
    if (part.name === "r") return descendants(part, "t");
    return part.name === "t" ? [part] : [];
  });
  const text = runs.map((run) => run.text).join("");
  return text.replace(/_x([0-9a-f]{4})_/gi, (_, code) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
}

/** "AB12" gives 27. */
function columnOf(reference: string | undefined): number | undefined {
  const letters = /^[A-Z]{1,3}/.exec(reference ?? "")?.[0];
  return letters
    ? [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1
    : undefined;
}
