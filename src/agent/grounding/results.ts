import { readFile } from "node:fs/promises";
import type { Claim } from "../../wire/claims.ts";
import type { Column, Value } from "../../wire/values.ts";
import { checkAnswer } from "./check.ts";
import type { Call, Evidence } from "./evidence.ts";
import { type Remark, remarksOf } from "./in-messages.ts";
import { phrasesOf } from "./mentions.ts";
import { deepen, type Readers, readSheets, type Sheet } from "./sheets.ts";

/** An answer is nearly always about the newest results. Older ones are read only if it is not. */
const REACHES = [
  { tables: 4, calls: 8, isDeep: false },
  { tables: 40, calls: 80, isDeep: true },
];
const MAX_DEEPENED = 6;
const MAX_DOCUMENT_BYTES = 20_000;

/** Reads as little of the thread's results as it takes to settle an answer's claims. */
export async function findClaims(
  text: string,
  evidence: Evidence,
  readers: Readers,
): Promise<Claim[]> {
  const tables = evidence.values.filter(({ table }) => table);
  const sheets: Sheet[] = [];
  let claims: Claim[] = [];
  for (const reach of REACHES) {
    const unread = tables.slice(sheets.length, reach.tables);
    sheets.push(...(await readSheets(unread, evidence, readers)));
    if (reach.isDeep) {
      const large = sheets.filter(({ isWhole }) => !isWhole).slice(0, MAX_DEEPENED);
      await Promise.all(large.map((sheet) => deepen(sheet, phrasesOf(text), readers)));
    }
    const calls = evidence.calls.slice(0, reach.calls);
    const remarks = (
      await Promise.all(calls.map((call) => readRemarks(call, evidence, readers)))
    ).flat();
    const results = { evidence, sheets, remarks: [...remarks, ...sheets.flatMap(notesOf)] };
    claims = await checkAnswer(text, results, readers.signal);
    if (claims.every(({ status }) => status !== "unsupported")) break;
  }
  return claims;
}

async function readRemarks(call: Call, evidence: Evidence, { values }: Readers): Promise<Remark[]> {
  const names = [...call.outputs, ...call.inputs];
  const touched = evidence.lineage(names).slice(0, names.length);
  // What a tool says of typed numbers, such as their range, is as typed as they are.
  for (const value of touched) {
    const { writtenColumns, isInvented } = await evidence.authorship(value);
    const isTypedNumber = ({ name, type }: Column) =>
      type !== "VARCHAR" && writtenColumns.has(name.toLowerCase());
    if (isInvented || value.table?.columns.some(isTypedNumber)) return [];
  }
  // It repeats rows, which are matched in their table, where it is known whose they are.
  if (call.tool === "inspect_state" && touched.some(({ table }) => table))
    return remarksOf(call, call.said.replace(/^[[{].*/gm, ""), evidence.subjectOf(call.inputs));

  const isDocument = ({ kind, name, bytes, hash, origin }: Value) =>
    kind === "json" &&
    hash &&
    call.outputs.includes(name) &&
    bytes < MAX_DOCUMENT_BYTES &&
    origin.inputs.length === 0;
  const documents = await Promise.all(
    touched.filter(isDocument).map(async (value) => readFile(await values.file(value), "utf8")),
  );
  const said = [call.said, ...documents].join("\n").replace(/,"/g, ', "');
  return remarksOf(
    call,
    said,
    evidence.subjectOf(call.outputs.length > 0 ? call.outputs : call.inputs),
  );
}

/** What was said of an upload, which no call made. */
function notesOf({ value, subject }: Sheet): Remark[] {
  if (value.origin.type === "call") return [];
  const call = { tool: value.tool, arguments: {}, outputs: [value.name] };
  return remarksOf(call, value.notes.join("\n"), subject);
}
