export { parseText } from "./text.ts";
export { parseWorkbook } from "./workbook.ts";
