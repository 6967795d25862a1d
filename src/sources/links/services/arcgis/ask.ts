import { z } from "zod";
import { Problem } from "../../../../base/problem.ts";
import { waitFor } from "../../../../base/waiting.ts";
import { type Parameters, withParameters } from "../../address.ts";
import type { LinkJob } from "../../service.ts";
import { expecting, jsonOf, optionalText, refusal } from "../../web.ts";

/** The web server in front of ArcGIS refuses a longer one. */
const MAX_ADDRESS_CHARACTERS = 2000;
const MAX_WAITS = 5;
/** Its quota of requests is by the minute. */
const QUOTA_SECONDS = 60;
const NEEDS_LOGIN = [401, 403, 498, 499];

const failure = z.object({
  error: z.object({
    code: z.coerce.number().catch(0),
    message: optionalText,
    details: z.array(z.string()).catch([]),
  }),
});

/** Asks any part of ArcGIS, which sends its errors under status 200. */
export async function ask<Content>(
  { web, signal }: LinkJob,
  address: URL,
  schema: z.ZodType<Content>,
  parameters: Parameters = {},
): Promise<Content> {
  const url = withParameters(address, { ...parameters, f: "json" });
  for (let waits = 0; ; waits++) {
    const reply = await (url.href.length > MAX_ADDRESS_CHARACTERS || parameters.objectIds
      ? web(new URL(url.origin + url.pathname), { form: url.searchParams })
      : web(url));
    const json = jsonOf(reply);
    const { code, message, details = [] } = failure.safeParse(json).data?.error ?? {};
    if (code === undefined) return expecting(schema, reply, json);
    const words = [...new Set([message, ...details])].filter(Boolean).join(" ") || `Error ${code}`;
    if (NEEDS_LOGIN.includes(code))
      throw new Problem(
        "login_needed",
        `${refusal(reply, words).message} It is not public: add a token= to the link, or export the layer and upload it.`,
      );
    if (code !== 429 || waits === MAX_WAITS) throw refusal(reply, words);
    const seconds = Number(/retry after ([\d.]+) sec/i.exec(words)?.[1] ?? QUOTA_SECONDS);
    await waitFor(url.host, Math.min(seconds, QUOTA_SECONDS) * 1000, signal);
  }
}
