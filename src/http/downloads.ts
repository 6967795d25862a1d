import { Problem } from "../base/problem.ts";
import type { Thread } from "../state/threads.ts";
import type { Page } from "../state/values.ts";
import type { Value } from "../wire/values.ts";
import type { HttpServices } from "./router.ts";

export interface Download extends Page {
  thread: Thread;
  value: Value;
  format: string;
  signal: AbortSignal;
}

/** Answers `GET /threads/{id}/state/{key}?format=`. */
export async function download(_services: HttpServices, { format }: Download): Promise<Response> {
  throw new Problem("unknown_format", `There is no format ${JSON.stringify(format)}.`);
}
