import { createHash } from "node:crypto";
import { Problem } from "../../base/problem.ts";
import type { Thread, Threads } from "../../state/threads.ts";
import { insertValue } from "../../state/value-rows.ts";
import { HANDLE_PREFIX, type Value } from "../../wire/values.ts";

const THREAD_PREFIX = "mcp-";
const THREAD_LETTERS = 12;
const CHECK_LETTERS = 4;
const MAX_HANDLES = 100;

/** `places_1.<thread><check>`. The check tells a value from its namesake in a thread that expired. */
const TOKEN = `(\\w{1,64})\\.([0-9a-f]{${THREAD_LETTERS}})([0-9a-f]{${CHECK_LETTERS}})`;
const HANDLE = new RegExp(`${HANDLE_PREFIX}(${TOKEN})\\b`, "g");

export interface Located {
  thread: Thread;
  value: Value;
}

/** Any process finds a session's hidden thread again from its owner and id. */
export function sessionThreadName(owner: string, session: string): string {
  const digest = createHash("sha256")
    .update(JSON.stringify([owner, session]))
    .digest("hex");
  return THREAD_PREFIX + digest.slice(0, THREAD_LETTERS);
}

function tokenOf(thread: Thread, { name, hash }: Value): string {
  return `${name}.${thread.name.slice(THREAD_PREFIX.length)}${hash?.slice(0, CHECK_LETTERS)}`;
}

/** A handle that works for its owner on every endpoint. */
export function handleOf(thread: Thread, value: Value): string {
  return HANDLE_PREFIX + tokenOf(thread, value);
}

export function uriOf(thread: Thread, value: Value): string {
  return `plumbline://values/${tokenOf(thread, value)}`;
}

/** The value behind a handle, with or without its `@state:`. Another user's is unknown. */
export async function locate(threads: Threads, owner: string, handle: string): Promise<Located> {
  const [, name = "", letters, check = ""] = handle.match(`^(?:${HANDLE_PREFIX})?${TOKEN}$`) ?? [];
  const known = letters ? await threads.find(owner, THREAD_PREFIX + letters) : undefined;
  const value = await known?.values.find(name);
  if (known && value?.hash?.startsWith(check))
    return { thread: await threads.openOrCreate(owner, known.name, { hidden: true }), value };
  const minutes = threads.storage.config.MCP_IDLE_MINUTES;
  throw new Problem(
    "unknown_handle",
    `Nothing is stored as ${handle.slice(0, 100)}. Values expire after ${minutes} idle minutes: make it again.`,
    { status: 404 },
  );
}

/**
 * The thread that a call belongs in, and its arguments with that thread's short names. It is the
 * thread that the first handle names, so a chain across endpoints stays in one; else the session's.
 */
export async function placeCall(
  threads: Threads,
  { owner, session }: { owner: string; session: string },
  given: unknown,
): Promise<{ thread: Thread; arguments: unknown }> {
  const text = JSON.stringify(given ?? {});
  const handles = [...new Set(text.match(HANDLE))];
  if (handles.length > MAX_HANDLES)
    throw new Problem("too_large", `A call takes ${MAX_HANDLES} handles at most.`);
  const found = await Promise.all(handles.map((handle) => locate(threads, owner, handle)));
  const thread =
    found[0]?.thread ??
    (await threads.openOrCreate(owner, sessionThreadName(owner, session), { hidden: true }));

  const names = new Map<string | undefined, string>();
  for (const [index, { thread: home, value }] of found.entries()) {
    const here = home.id === thread.id ? value : await share(threads, value, thread);
    names.set(handles[index], here.name);
  }
  // Inside longer text, such as SQL, a handle stands for the table's name.
  const shorten = (_key: string, item: unknown) => {
    if (typeof item !== "string") return item;
    const whole = names.get(item.trim());
    if (whole) return HANDLE_PREFIX + whole;
    return item.replace(HANDLE, (handle) => names.get(handle) ?? handle);
  };
  return { thread, arguments: JSON.parse(text, shorten) };
}

/** Lists a value in another thread too. Its content is not copied. */
function share(threads: Threads, value: Value, thread: Thread): Promise<Value> {
  const { name, seq: _seq, turn: _turn, origin, ...rest } = value;
  const shared = { ...rest, origin: { ...origin, inputs: [] } };
  const naming = { stem: name.replace(/_\d+$/, ""), bareFirst: false };
  return insertValue(threads.storage.database, thread.id, shared, naming);
}
