import { workbook } from "../../support/files.ts";

/** Rows of objects, as a program exports them. */
export const cleanCsv = (header, rows) =>
  [header, ...rows.map(Object.values)].map((cells) => `${cells.join(",")}\n`).join("");

const EXCEL_EPOCH = Date.UTC(1899, 11, 30);

function asWorkbook(lines) {
  const cell = (value) =>
    value instanceof Date
      ? { value: (value - EXCEL_EPOCH) / 86_400_000, format: "dd/mm/yyyy" }
      : value;
  return workbook({ Sheet1: lines.map((cells) => cells.map(cell)) });
}

function asText(lines, dice, language) {
  const separator = language === "en" ? dice.pick([",", "\t"]) : dice.pick([";", ";", "\t"]);
  const locale = language === "en" ? "en-GB" : language;
  const date = { day: "2-digit", month: "2-digit", year: "numeric", timeZone: "UTC" };
  const cell = (value) =>
    value instanceof Date
      ? value.toLocaleDateString(locale, date)
      : (value ?? "").toLocaleString(locale, { useGrouping: false, maximumFractionDigits: 6 });
  const width = Math.max(...lines.map(({ length }) => length));
  const text = lines
    .map((cells) => Array.from({ length: width }, (_, at) => cell(cells[at])).join(separator))
    .join("\r\n");
  return dice.pick([Buffer.from(`\ufeff${text}`), Buffer.from(text, "latin1")]);
}

/**
 * `{name: content}` of a table as an office saves it: a workbook, or text with its language's
 * separator, decimal mark and dates. It has a title above the header, and an empty row.
 */
export function messyFile({ dice, language }, { stem, title, header, rows }) {
  const body = rows.map(Object.values).toSpliced(dice.whole(8, rows.length - 2), 0, []);
  const lines = [[title], [], header, ...body];
  return dice.whole(0, 2) === 0
    ? { [`${stem}.xlsx`]: asWorkbook(lines) }
    : { [`${stem}.csv`]: asText(lines, dice, language) };
}

/** Columns' names as SQL has them. */
export const quoted = (header) => header.map((name) => `"${name}"`);
