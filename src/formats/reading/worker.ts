export { parseSpreadsheet } from "../spreadsheet/read.ts";
export { parseWorkbook } from "../xlsx/read.ts";
export { parseText } from "./text.ts";
