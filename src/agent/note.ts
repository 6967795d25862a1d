import { LRUCache } from "lru-cache";
import { withScratch } from "../base/scratch.ts";
import { cut } from "../base/text.ts";
import { storedTable } from "../duckdb/stored-table.ts";
import { describeMap } from "../map/intent.ts";
import type { ChatModel } from "../models/chat-model.ts";
import { describeLibrary } from "../state/library-note.ts";
import { listColumns, summarise } from "../state/preview.ts";
import type { ValueEntry } from "../state/value-rows.ts";
import { profileColumns } from "../toolsets/analyst/sql/profile.ts";
import { type Call, callsIn } from "../transcript/calls.ts";
import type { MapIntent } from "../wire/map.ts";
import type { Value } from "../wire/values.ts";
import type { Session } from "./state.ts";
import { isFile } from "./tool-menu.ts";
import type { Turn } from "./turn.ts";

const DESCRIBED_VALUES = 12;
const DESCRIBED_FILES = 8;
const MAX_NOTE_BYTES = 24_000;

/** The most that the note may take of this model's context. */
export function noteBytes({ contextTokens }: ChatModel): number {
  return Math.min(Math.floor(contextTokens / 3), MAX_NOTE_BYTES);
}

/** Within a run, only a new file changes what is said of the stored values. */
const describedIn = new WeakMap<Turn, { files: number; text: Promise<string> }>();

/** What changes from call to call. It goes last, so that the prompt before it can be cached. */
export async function contextNote({ turn, model }: Session): Promise<string> {
  const room = noteBytes(model);
  const calls = callsIn(turn.reporter.messages);
  const bringing = calls.filter(({ tool }) => turn.toolbox.find(tool)?.tool.bringsFiles);
  const brought = bringing.flatMap(madeBy);
  let known = describedIn.get(turn);
  if (known?.files !== brought.length) {
    known = { files: brought.length, text: describeStored(turn, brought, room * 0.75) };
    describedIn.set(turn, known);
  }
  const [stored, { intent }] = await Promise.all([known.text, turn.thread.map.lastSeen()]);
  // This turn's results describe their own values.
  const made = calls.flatMap(madeBy).join(", ");
  const lines = [
    `From Plumbline, not the user. Today is ${new Date().toISOString().slice(0, 10)}.`,
    stored,
    made && cut(`Stored in this turn: ${made}.`, room / 16),
    showing(intent),
    cut(describeMap(intent), room / 8),
  ];
  return lines.filter(Boolean).join("\n").replaceAll("</context", "<\\/context");
}

const madeBy = ({ made }: Call) => Object.values(made);

/** What the thread held as the run began, and the files that it has `brought` since. */
async function describeStored(turn: Turn, brought: string[], characters: number): Promise<string> {
  const { entries, toolbox } = turn;
  const fileNames = [
    ...new Set([...entries.filter((entry) => isFile(entry, toolbox)).map(nameOf), ...brought]),
  ].slice(-DESCRIBED_FILES);
  const rest = entries.filter(({ name }) => !fileNames.includes(name));
  const older = rest.slice(0, -DESCRIBED_VALUES);
  const names = [...rest.slice(-DESCRIBED_VALUES).map(nameOf), ...fileNames];
  const { values: store } = turn.thread;
  const newest = names.length > 0 ? await store.list(names.length) : [];
  const values = await Promise.all(
    names.map((name) => newest.find((value) => value.name === name) ?? store.get(name)),
  );
  const files = values.filter(({ name, replacedBy }) => fileNames.includes(name) && !replacedBy);
  const others = values.filter((value) => !files.includes(value));

  const brief = [
    others.length > 0 && "Stored, oldest first:",
    ...others.map((value) => lineFor(value, characters / 2 / others.length)),
    older.length > 0 && `Also stored: ${cut(nameRanges(older), characters / 8)}`,
    ...describeLibrary(await store.library.newest(), entries.map(nameOf), characters / 5),
  ].filter((line) => typeof line === "string");
  const each = (characters - brief.join("\n").length) / files.length;
  const described = await Promise.all(files.map((file) => describeFile(file, each, turn)));
  return [...brief, ...described].join("\n");
}

const nameOf = ({ name }: ValueEntry) => name;

function lineFor(value: Value, characters: number): string {
  const line = `- ${summarise(value)}`;
  if (value.replacedBy) return `${line}. Corrected since, as ${value.replacedBy}`;
  const columns = listColumns(value, Math.max(characters - line.length - 30, 40));
  return value.table ? `${line}. In SQL: ${value.name}(${columns})` : line;
}

/** What a careful analyst would want to know of a file before using it, most needed first. */
async function describeFile(file: Value, characters: number, turn: Turn): Promise<string> {
  const listed = (label: string, texts: string[]) =>
    texts.length > 0 ? [cut(`${label}: ${texts.join(" ")}`, characters / 3)] : [];
  const { doubts } = file.origin;
  const lines = [
    `The user's file ${summarise(file)}${file.table ? `. In SQL: ${file.name}` : ""}`,
    ...listed("Doubts", doubts),
    ...listed(
      "How it was read",
      file.notes.filter((note) => !doubts.includes(note)),
    ),
  ];
  const profile = await profileOf(file, turn);
  if ([...lines, ...profile].join("\n").length <= characters)
    return [...lines, ...profile].join("\n");
  const rest = "(list_sources gives their types, missing counts and ranges)";
  const free = characters - [...lines, rest].join("\n").length;
  return [...lines, `Columns: ${listColumns(file, Math.max(free - 10, 80))}`, rest].join("\n");
}

/** By content, which never changes. */
const profiles = new LRUCache<string, string[]>({ max: 200 });

async function profileOf(file: Value, { thread, services, signal }: Turn): Promise<string[]> {
  if (!file.table || !file.hash) return [];
  const known = profiles.get(file.hash);
  if (known) return known;
  const table = await storedTable(thread.values, file);
  const { lines } = await withScratch(services.config.cacheDir, (scratch) =>
    profileColumns(table, {}, { engine: services.engine, scratch, signal }),
  ).catch((error) => {
    signal.throwIfAborted();
    services.log.warn({ error }, "A file could not be profiled");
    return { lines: [`Columns: ${listColumns(file, 1000)}`] };
  });
  const single = lines.map((line) => line.replace(/\r\n|[\n-\r\x85\u2028\u2029]/g, "\\n"));
  profiles.set(file.hash, single);
  return single;
}

/** `stores, place_1 to place_40`. */
function nameRanges(entries: ValueEntry[]): string {
  const byStem = new Map<string, { first: string; last: string }>();
  for (const { name } of entries) {
    const stem = name.replace(/_\d+$/, "");
    byStem.set(stem, { first: byStem.get(stem)?.first ?? name, last: name });
  }
  return [...byStem.values()]
    .map(({ first, last }) => (first === last ? first : `${first} to ${last}`))
    .join(", ");
}

function showing(intent: MapIntent): string | false {
  const names = intent["plumbline:layers"].filter(({ visible }) => visible).map(({ id }) => id);
  return names.length > 0 && `On the map: ${names.join(", ")}.`;
}
