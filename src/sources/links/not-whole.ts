import { z } from "zod";
import { parseJson } from "../../base/json.ts";
import { incomplete } from "./gather.ts";
import { refusal } from "./web.ts";

const SAYS_MORE = /"(exceededTransferLimit|records_truncated)"\s*:\s*true/;

const failure = z.union([
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ error: z.literal(true), message: z.string() }).transform(({ message }) => message),
]);

/** Throws if what was taken for a file is an error, or says that it is one page. `ends` are its two ends. */
export function refuseIfNotWhole(ends: string, url: URL): void {
  if (!/^\s*\{/.test(ends)) return;
  const words = failure.safeParse(parseJson(ends)).data;
  if (words) throw refusal({ url, status: 200 }, words);
  const stated = (name: string) => Number(new RegExp(`"${name}"\\s*:\\s*(\\d+)`).exec(ends)?.[1]);
  if (SAYS_MORE.test(ends) || stated("numberReturned") < stated("numberMatched"))
    throw incomplete(
      `${url.host} says that this is only a part of its rows. Use the link to the layer or the data set itself.`,
    );
}
