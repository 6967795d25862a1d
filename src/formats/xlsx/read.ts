import { count } from "../../base/text.ts";
import { child, descendants, eachElement, type XmlElement } from "../../base/xml.ts";
import { decode } from "../reading/decode.ts";
import type { ParseJob } from "../reading/stage.ts";
import { MAX_PARTS, type Table } from "../reading/table.ts";
import { type Merge, Sheet, shown } from "../spreadsheet/sheet.ts";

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

/** Every sheet of an XLSX file, a row at a time: libraries that give merged cells hold it whole. */
export async function parseWorkbook({ members, folder }: WorkbookJob): Promise<Table[]> {
  const read = async (name: string, ...rest: [string[], Parameters<typeof eachElement>[2]]) => {
    const file = members.get(name);
    if (file) await eachElement(decode(file, "utf-8"), ...rest);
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
    const sheet = new Sheet(folder, await mergesIn(members.get(path)));
    let number = 0;
    let uncomputed = 0;
    await read(path, ["row"], (row) => {
      const cells: (string | number)[] = [];
      for (const cell of row.children) {
        const text = cellText(cell, book);
        if (child(cell, "f") && text === "" && cell.attributes.t !== "str") uncomputed++;
        const column = columnOf(cell.attributes.r) ?? cells.length;
        if (text !== "" || column === cells.length) cells[column] = text;
      }
      number = Number(row.attributes.r) || number + 1;
      sheet.add(number - 1, cells);
    });
    const table = sheet.finish(name);
    if (uncomputed) {
      table?.notes.push(
        `Left ${count(uncomputed, "formula")} empty, as the file holds no result. Open it in a spreadsheet and save it again.`,
      );
    }
    if (table) tables.push(table);
  }
  return tables;
}

function cellText(cell: XmlElement, { strings, formats, from1904 }: Book): string | number {
  const { t: type = "n", s: style } = cell.attributes;
  if (type === "inlineStr") return richText(child(cell, "is"));
  const value = child(cell, "v")?.text ?? "";
  if (type === "s") return strings[Number(value)] ?? "";
  if (type === "b") return String(value === "1");
  if (type !== "n" || !value) return value;
  return shown(Number(value), formats[Number(style)] ?? "", from1904);
}

/** They are listed after the rows that they apply to, so they are looked for first. */
async function mergesIn(file: string | undefined): Promise<Merge[]> {
  let rest = "";
  let hasStarted = false;
  for await (const chunk of file ? decode(file, "utf-8") : []) {
    rest = hasStarted ? rest + chunk : rest.slice(-16) + chunk;
    hasStarted ||= rest.includes("mergeCells");
  }
  const references = rest.matchAll(/<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)/g);
  return Array.from(references, ([, letters, start, end]) => ({
    startCol: columnOf(letters) ?? 0,
    startRow: Number(start) - 1,
    endRow: Number(end) - 1,
  }));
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
