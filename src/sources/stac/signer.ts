import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Sign } from "../raster/cog.ts";
import { ask, readReply } from "./search.ts";

const tokenSchema = z.object({ token: z.string(), "msft:expiry": z.string() });

type Token = z.output<typeof tokenSchema>;

const RENEW_WITH_MS_LEFT = 60_000;
const MAX_WAIT_SECONDS = 60;

/** Signs for one call, so that stopping one user's call never fails another's. */
export type Signer = (signal: AbortSignal) => Sign;

/** Planetary Computer's tokens: one serves a whole collection until shortly before it expires. */
export function createSigner(tokenUrl: string): Signer {
  let held: Token | undefined;
  const isFresh = (token: Token) =>
    Date.parse(token["msft:expiry"]) - Date.now() > RENEW_WITH_MS_LEFT;

  return (signal) => {
    let using = held && isFresh(held) ? Promise.resolve(held) : undefined;
    const renew = async () => {
      held = await fetchToken(tokenUrl, signal);
      return held;
    };
    return async (href, refused) => {
      const signed = ({ token }: Token) => `${href}${href.includes("?") ? "&" : "?"}${token}`;
      using ??= renew();
      const current = using;
      // Many reads are refused together, and the first of them renews for all.
      if (signed(await current) === refused && using === current) using = renew();
      return signed(await using);
    };
  };
}

async function fetchToken(url: string, signal: AbortSignal): Promise<Token> {
  let reply = await ask(url, { signal });
  // The service says how long to wait in words, not in a header.
  const seconds = reply.status === 429 && /again in (\d+) second/.exec(reply.body.toString())?.[1];
  if (seconds && Number(seconds) <= MAX_WAIT_SECONDS) {
    await sleep(Number(seconds) * 1000, undefined, { signal });
    reply = await ask(url, { signal });
  }
  return readReply(reply, tokenSchema, "The service that signs NAIP addresses");
}
