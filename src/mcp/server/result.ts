import { readFile } from "node:fs/promises";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { isRecord } from "../../base/json.ts";
import type { ProblemBody } from "../../base/problem.ts";
import { cleanText, cut } from "../../base/text.ts";
import { readPreview, summarise } from "../../state/preview.ts";
import type { Thread } from "../../state/threads.ts";
import type { CallResult, InvokeServices } from "../../tools/invoke.ts";
import { doubtsOf, withDoubts } from "../../tools/record.ts";
import type { ToolEntry } from "../../tools/toolbox.ts";
import { visualizationOf } from "../../toolsets/dashboard/visualization.ts";
import { HANDLE_PREFIX, type Value } from "../../wire/values.ts";
import { VIEW_DATA_KEY, WHOLE_RESULT_FIELD } from "../../wire/views.ts";
import { type Budget, MAX_BUDGET, readWithin } from "./content.ts";
import { handleOf, uriOf } from "./handles.ts";
import { viewData } from "./view-data.ts";

/** Some hosts show their model all of `structuredContent`. */
const FOR_A_MODEL: Budget = { rows: 50, bytes: 12_000 };
/** A toolset's own view gets its data in no other way. */
const FOR_A_VIEW: Budget = { rows: 10_000, bytes: 400_000 };
const MAX_MESSAGE = 50_000;
const MAX_IMAGE_BYTES = 700_000;
const PREVIEW_CHARACTERS = 1200;

export interface Answered {
  entry: ToolEntry;
  thread: Thread;
  result: CallResult;
  /** The caller is a program that wants the content, however large. */
  whole: boolean;
}

export function failureResult(failure: ProblemBody): CallToolResult {
  const content = [{ type: "text" as const, text: JSON.stringify(failure) }];
  return { isError: true, content, structuredContent: { ...failure } };
}

/** A call's result for an MCP client: small values whole, large ones as a preview and a handle. */
export async function toMcpResult(
  services: InvokeServices,
  answered: Answered,
): Promise<CallToolResult> {
  const { entry, thread, result, whole } = answered;
  if (result.failure) return failureResult(result.failure);
  const outsideResult = result.stored.get(WHOLE_RESULT_FIELD);
  const stored = [...result.stored].filter(([, value]) => value !== outsideResult);
  const hasOwnView = Boolean(entry.toolset.views?.[entry.tool.view ?? ""]);
  const budget = whole ? MAX_BUDGET : hasOwnView ? FOR_A_VIEW : FOR_A_MODEL;

  const message = withDoubts(cut(cleanText(result.message), MAX_MESSAGE), doubtsOf(result));
  const structured: Record<string, unknown> = { message };
  const values: Record<string, object> = {};
  const pictures: CallToolResult["content"] = [];
  for (const [field, value] of stored) {
    const content = value.image ? factsOf(value) : await readWithin(thread.values, value, budget);
    structured[field] = content;
    const stores = { values: thread.values, engine: services.engine };
    const isLeftOut = content === undefined;
    values[field] = {
      ...describeValue(thread, value),
      preview: isLeftOut ? (await readPreview(value, stores))(PREVIEW_CHARACTERS) : undefined,
    };
    structured.visualization ??= await visualizationOf(value, thread.values);
    if (value.image && (whole || value.bytes <= MAX_IMAGE_BYTES)) {
      const data = await readFile(await thread.values.file(value), "base64");
      pictures.push({ type: "image", data, mimeType: value.image.mediaType });
    }
  }

  const view = hasOwnView ? undefined : await viewData(services, answered);
  // The whole message: only for our own model is it cut.
  const handles = qualify(result.handles, thread, [...result.stored.values()]);
  const text = [message, handles].filter(Boolean).join("\n");
  // An outside server's view expects the data that its server sent.
  const sent = outsideResult && (await thread.values.read(outsideResult));
  return {
    content: [{ type: "text", text }, ...pictures],
    structuredContent: {
      ...structured,
      ...structuredOf(sent),
      ...(stored.length > 0 && { values }),
    },
    ...(view && { _meta: { [VIEW_DATA_KEY]: view } }),
  };
}

export function describeValue(thread: Thread, value: Value) {
  const { kind, table } = value;
  const [handle, uri] = [handleOf(thread, value), uriOf(thread, value)];
  return { handle, uri, kind, rows: table?.rows };
}

/** A value's line in a result's text, with the handle that works everywhere. */
export function announce(thread: Thread, value: Value): string {
  return summarise(value).replace(HANDLE_PREFIX + value.name, handleOf(thread, value));
}

function qualify(text: string, thread: Thread, stored: Value[]): string {
  return stored.reduce(
    (rest, value) => rest.replace(summarise(value), () => announce(thread, value)),
    text,
  );
}

function factsOf({ image }: Value): object | undefined {
  if (!image) return undefined;
  return {
    ...image.details,
    media_type: image.mediaType,
    width: image.width,
    height: image.height,
  };
}

function structuredOf(result: unknown): object | undefined {
  return isRecord(result) && isRecord(result.structuredContent)
    ? result.structuredContent
    : undefined;
}
