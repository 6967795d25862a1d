import { openAsBlob } from "node:fs";
import { basename } from "node:path";
import { type Event, EventType } from "@ag-ui/core";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { z } from "zod";
import { newId } from "../base/ids.ts";
import { Problem } from "../base/problem.ts";
import { count, cut } from "../base/text.ts";
import { failureIn } from "../transcript/calls.ts";
import { TurnDigest } from "../transcript/digest.ts";
import { rowPageSchema } from "../wire/rows.ts";
import { valueSchema } from "../wire/values.ts";
import type { ClientOptions } from "./connect.ts";
import { type Server, succeed } from "./connect.ts";

export interface AskOptions extends ClientOptions {
  thread?: string;
  agent?: string;
  file: string[];
}

import {
  eachLine,
  fail,
  interruptible,
  print,
  printJson,
  printRows,
  remark,
  SHOWN_ROWS,
} from "./terminal.ts";

const uploadedSchema = z.object({
  name: z.string(),
  rows: z.number().nullish(),
  notes: z.array(z.string()),
});
const valuesSchema = z.object({ values: z.array(valueSchema) });

interface Conversation {
  server: Server;
  threadId: string;
  path: string;
  options: AskOptions;
}

export async function askOnce(
  server: Server,
  question: string,
  options: AskOptions,
): Promise<void> {
  const conversation = await open(server, options);
  await interruptible((signal) => ask(conversation, question, signal));
  remark(`To go on: --thread ${conversation.threadId}`);
}

export async function chat(server: Server, options: AskOptions): Promise<void> {
  const conversation = await open(server, options);
  remark(
    `Thread ${conversation.threadId}. Ask, or type /tool a=1. Ctrl+C stops a turn; exit leaves.`,
  );
  await eachLine((line, signal) => ask(conversation, line, signal));
}

async function open(server: Server, options: AskOptions): Promise<Conversation> {
  const threadId = options.thread ?? newId();
  const path = `/threads/${encodeURIComponent(threadId)}`;
  for (const file of options.file) {
    const content = await openAsBlob(file).catch(() => {
      throw new Problem("not_found", `${file} cannot be read.`);
    });
    const body = new FormData();
    body.set("file", content, basename(file));
    const reply = await succeed(server, `${path}/files`, { method: "POST", body });
    const { name, rows, notes } = uploadedSchema.parse(await reply.json());
    remark([`Loaded ${name}${rows == null ? "" : `: ${count(rows, "row")}`}.`, ...notes].join(" "));
  }
  return { server, threadId, path, options };
}

async function ask(
  conversation: Conversation,
  content: string,
  signal: AbortSignal,
): Promise<void> {
  const { server, threadId, path, options } = conversation;
  const runId = newId();
  const input = {
    threadId,
    runId,
    messages: [{ role: "user", content }],
    forwardedProps: { agent: options.agent },
  };
  const { body } = await succeed(server, "/runs", post(input));
  // A run goes on when its listener leaves, so it has to be told.
  const cancel = () =>
    server.fetch(`${path}/runs/${runId}/cancel`, { method: "POST" }).catch(() => {});
  if (signal.aborted) void cancel();
  signal.addEventListener("abort", cancel);

  const turn = new TurnDigest();
  const frames = body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream());
  for await (const { data } of frames ?? []) {
    const event: Event = JSON.parse(data);
    turn.apply(event);
    const progress = progressOf(event, turn);
    if (progress) remark(`  ${cut(progress, 200)}`);
  }
  if (signal.aborted) return fail("Stopped.");
  await report(conversation, turn);
}

function progressOf(event: Event, turn: TurnDigest): string | undefined {
  if (event.type === EventType.TOOL_CALL_RESULT) return failureIn(event)?.detail;
  if (event.type === EventType.ACTIVITY_SNAPSHOT)
    return /^(tool.progress|run.waiting|state.published)$/.test(event.activityType)
      ? String(event.content.display)
      : undefined;
  if (event.type !== EventType.TOOL_CALL_END) return undefined;
  const call = turn.calls.find(({ id }) => id === event.toolCallId);
  return call && `${call.tool} ${JSON.stringify(call.arguments)}`;
}

async function report(
  { server, threadId, path, options }: Conversation,
  turn: TurnDigest,
): Promise<void> {
  const { answer, unsupported, claims, stored } = turn;
  const failure = turn.failure ?? turn.lastCallFailure;
  const listed =
    stored.length > 0 ? await (await succeed(server, `${path}/values`)).json() : { values: [] };
  const values = valuesSchema.parse(listed).values.filter(({ name }) => stored.includes(name));
  if (failure) process.exitCode = 1;
  if (options.json) return printJson({ threadId, answer, unsupported, claims, values, ...failure });
  if (turn.failure) return fail(turn.failure.detail);

  print(turn.markedAnswer);
  const last = values.findLast(({ table }) => table?.rows);
  if (!last) return;
  const page = await succeed(
    server,
    `${path}/values/${last.name}/rows`,
    post({ limit: SHOWN_ROWS }),
  );
  const { rows, total } = rowPageSchema.parse(await page.json());
  print(`\n${[last.name, last.title].filter(Boolean).join(": ")}`);
  printRows(rows, total);
}

function post(json: object): RequestInit {
  return {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(json),
  };
}
