import { createInterface } from "node:readline";
import { stripVTControlCharacters, styleText } from "node:util";
import Table from "cli-table3";
import { cellsOf } from "../base/json.ts";
import { count, cut, withoutNoise } from "../base/text.ts";

export const SHOWN_ROWS = 15;
const WIDEST_CELL = 40;
const PIPED_WIDTH = 160;

/** Data and models' words must not be able to move the cursor or retitle the window. */
function inert(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}

export function print(text: string): void {
  console.log(inert(text));
}

export function printJson(data: unknown): void {
  console.log(JSON.stringify(data, null, 2));
}

/** Progress and asides go to standard error, so that a pipe gets only the result. */
export function remark(text: string): void {
  console.error(process.stderr.isTTY ? styleText("dim", inert(text)) : inert(text));
}

export function width(): number {
  return process.stdout.columns || PIPED_WIDTH;
}

export function printGrid(
  head: string[],
  rows: string[][],
  options: Table.TableConstructorOptions = {},
): void {
  const table = new Table({ head, style: { head: [], border: [], compact: true }, ...options });
  table.push(...rows.map((row) => row.map(inert)));
  print(table.toString());
}

/** The first rows, in as many columns as the terminal has room for. */
export function printRows(all: Record<string, unknown>[], total = all.length): void {
  const rows = all.slice(0, SHOWN_ROWS);
  const columns = [...new Set(rows.flatMap(cellsOf).map(([name]) => name))]
    .map((name) => ({ name, cells: rows.map((row) => cellText(row[name])) }))
    .filter(({ cells }) => cells.some(Boolean));
  let room = width() - 1;
  const shown = columns.filter(({ name, cells }, index) => {
    const needed = Math.max(...[name, ...cells].map(({ length }) => length)) + 3;
    if (needed > room && index > 0) return false;
    room -= needed;
    return true;
  });
  if (shown.length === 0) return;
  const isNumeric = (name: string) => rows.every((row) => typeof (row[name] ?? 0) === "number");
  printGrid(
    shown.map(({ name }) => inert(name)),
    rows.map((_, index) => shown.map(({ cells }) => cells[index] ?? "")),
    { colAligns: shown.map(({ name }) => (isNumeric(name) ? "right" : "left")) },
  );
  const others = columns.filter((column) => !shown.includes(column)).map(({ name }) => name);
  const leftOut = [
    total > rows.length && `The first ${rows.length} of ${count(total, "row")}.`,
    others.length > 0 && cut(`Not shown: ${others.join(", ")}.`, 300),
  ].filter(Boolean);
  if (leftOut.length > 0) print(leftOut.join(" "));
}

function cellText(cell: unknown): string {
  if (cell == null) return "";
  if (typeof cell === "number") return String(withoutNoise(cell));
  const text = typeof cell === "object" ? JSON.stringify(cell) : String(cell);
  return cut(text.replace(/\s+/g, " "), WIDEST_CELL);
}

/** Runs `work`, which Ctrl+C aborts. */
export async function interruptible<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const stop = new AbortController();
  const abort = () => stop.abort();
  process.once("SIGINT", abort);
  try {
    return await work(stop.signal);
  } finally {
    process.off("SIGINT", abort);
  }
}

/** Handles each line in turn, until `exit` or the end of input. Ctrl+C stops the line in hand. */
export async function eachLine(
  handle: (line: string, signal: AbortSignal) => Promise<void>,
  words: string[] = [],
): Promise<void> {
  const completer = (line: string) => [words.filter((word) => word.startsWith(line)), line];
  const output = process.stdin.isTTY ? process.stderr : undefined;
  const lines = createInterface({ input: process.stdin, output, completer });
  let busy: AbortController | undefined;
  let isOpen = true;
  lines.on("SIGINT", () => (busy ? busy.abort() : lines.close()));
  lines.on("close", () => {
    isOpen = false;
  });
  lines.prompt();
  for await (const typed of lines) {
    const line = typed.trim();
    if (/^\/?(exit|quit)$/.test(line)) break;
    busy = new AbortController();
    if (line) await handle(line, busy.signal).catch((error) => fail(error.message));
    busy = undefined;
    if (isOpen) lines.prompt();
  }
  lines.close();
}

/** Says what went wrong, and makes the command's exit code 1. */
export function fail(text: string): void {
  console.error(inert(text));
  process.exitCode = 1;
}
