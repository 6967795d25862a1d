export { parseWorkbook } from "../xlsx/read.ts";
export { parseText } from "./text.ts";
