import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { parseJson } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { cut } from "../../base/text.ts";
import { atMost } from "../../outbound/download.ts";
import {
  type Answered,
  type GuardedClient,
  type GuardedRequest,
  refusedBy,
} from "../../outbound/guarded-client.ts";

/** ArcGIS, whose pages are the largest, stops at 64 MB. */
const MAX_REPLY_MB = 100;
const LONG_NUMBER = /[:,[]\s*-?\d{16,}\s*[,\]}]/;
const TEXT_OR_LONG_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<=[:,[]\s*)-?\d{16,}(?=\s*[,\]}])/g;

export type WebReply = Answered & { body: Buffer };

/** Gives a whole reply, of any status. */
export type Web = (url: URL, request?: GuardedRequest) => Promise<WebReply>;

export function webOver(client: GuardedClient): Web {
  return (url, request = {}) =>
    client.send(url, request, async ({ status, body }) => {
      // A server that takes no ranges is sending the whole file.
      if (!body || (request.headers?.range && status === 200)) return { body: Buffer.of() };
      const refusal = new Problem("too_large", `${url.host} sent over ${MAX_REPLY_MB} MB at once.`);
      return { body: await buffer(atMost(MAX_REPLY_MB * 1e6, refusal)(body)) };
    });
}

/** Undefined if it is not JSON. An id too long for a JavaScript number keeps its digits, as text. */
export function jsonOf({ body }: WebReply): unknown {
  const text = new TextDecoder().decode(body);
  const quote = (found: string) => (found.startsWith('"') ? found : `"${found}"`);
  return parseJson(LONG_NUMBER.test(text) ? text.replace(TEXT_OR_LONG_NUMBER, quote) : text);
}

const explained = z.union([
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ message: z.string() }).transform(({ message }) => message),
  z.object({ description: z.string(), code: z.string() }).transform((body) => body.description),
  z.object({ detail: z.string() }).transform(({ detail }) => detail),
]);

/** The reply as `schema` has it. Anything else is the service's refusal, whatever its status. */
export function expecting<Content>(
  schema: z.ZodType<Content>,
  reply: WebReply,
  json = jsonOf(reply),
): Content {
  const { data } = schema.safeParse(json);
  if (data !== undefined && reply.status === 200) return data;
  throw refusal(reply, explained.safeParse(json).data);
}

/** For a guess at what a link is: undefined if the reply is not what such a service would give. */
export function ifFitting<Content>(
  schema: z.ZodType<Content>,
  reply: WebReply,
): Content | undefined {
  if (reply.status === 429 || reply.status >= 500) throw refusal(reply);
  return reply.status === 200 ? schema.safeParse(jsonOf(reply)).data : undefined;
}

export function refusal(
  { url, status }: Pick<Answered, "url" | "status">,
  words?: string,
): Problem {
  if (!words && status !== 200) return refusedBy(url, status);
  const answer = words ? JSON.stringify(cut(words.trim(), 300)) : "with something other than data";
  const isLocked = [401, 403].includes(status);
  const advice = isLocked ? " If the data needs a login, download it and upload it." : "";
  return new Problem("load_failed", `${url.host} answered ${answer}.${advice}`);
}

export function isRefusal(error: unknown): error is Problem {
  return error instanceof Problem && error.kind === "load_failed";
}

/** For trying one way after another: undefined if the service refuses this one. */
export function unlessRefused<Result>(attempt: Promise<Result>): Promise<Result | undefined> {
  return attempt.catch((error) => (isRefusal(error) ? undefined : Promise.reject(error)));
}

/** Text that a service may leave out, or send as null. */
export const optionalText = z.string().optional().catch(undefined);
