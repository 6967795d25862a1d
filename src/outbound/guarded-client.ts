import type { Dispatcher, Response } from "undici";
import { Problem } from "../base/problem.ts";
import { guardedDispatcher, type HostPolicy } from "./public-hosts.ts";
import { USER_AGENT, withRetries } from "./request.ts";

const MAX_REDIRECTS = 5;
/** Open-data portals answer so while they prepare what was asked for. */
const ACCEPTED = 202;

export interface GuardedRequest {
  headers?: Record<string, string>;
  /** Makes it a POST. */
  form?: URLSearchParams;
}

export interface Answered {
  /** Where the redirects ended. */
  url: URL;
  status: number;
  headers: Headers;
}

/** Sends requests to addresses that a user or a reply chose. Each one, and each redirect, passes the policy. */
export interface GuardedClient {
  /** `read` takes the body. It runs again if the connection breaks, or the server is busy. */
  send<Read extends object>(
    address: string | URL,
    request: GuardedRequest,
    read: (response: Response) => Promise<Read>,
  ): Promise<Answered & Read>;
}

/** Connections are kept open until `work` ends. */
export async function withGuardedClient<Result>(
  policy: HostPolicy,
  signal: AbortSignal | undefined,
  work: (client: GuardedClient) => Promise<Result>,
): Promise<Result> {
  const { fetch } = await import("undici");
  const dispatchers = new Map<string, Promise<Dispatcher>>();

  async function follow(first: URL, { headers, form }: GuardedRequest) {
    let url = first;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const dispatcher = dispatchers.get(url.origin) ?? guardedDispatcher(url, policy);
      dispatchers.set(url.origin, dispatcher);
      const response = await fetch(url, {
        dispatcher: await dispatcher,
        signal,
        redirect: "manual",
        headers: { "user-agent": USER_AGENT, ...headers },
        ...(form && { method: "POST", body: form }),
      });
      const location = response.headers.get("location");
      if (!location || response.status < 300 || response.status >= 400) return { url, response };
      await response.body?.cancel();
      url = parseAddress(location, url);
      // A form may hold a key, which is only for the host that it came with.
      if (form && url.hostname !== first.hostname)
        throw new Problem(
          "load_failed",
          `${first.host} has moved to ${url.host}. Use its link there.`,
        );
    }
    throw new Problem("load_failed", `The address redirects more than ${MAX_REDIRECTS} times.`);
  }

  const send: GuardedClient["send"] = async (address, request, read) => {
    const first = parseAddress(String(address));
    const attempt = async () => {
      const { url, response } = await follow(first, request);
      try {
        const headers = new Headers([...response.headers]);
        return { url, status: response.status, headers, ...(await read(response)) };
      } finally {
        if (!response.bodyUsed) await response.body?.cancel();
      }
    };
    const isBusy = ({ status }: Answered) => [ACCEPTED, 429].includes(status) || status >= 500;
    return withRetries(first.href, { signal }, attempt, isBusy);
  };

  try {
    return await work({ send });
  } finally {
    await Promise.allSettled([...dispatchers.values()].map(async (made) => (await made).destroy()));
  }
}

export function parseAddress(address: string, base?: URL): URL {
  const url = URL.parse(address, base?.href);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new Problem(
      "invalid_url",
      "Give an http:// or https:// address with no password in it, or upload the file.",
    );
  }
  return url;
}

export function refusedBy({ host }: URL, status: number): Problem {
  const advice =
    status === ACCEPTED
      ? "It is still preparing the data. Try again in a minute."
      : status === 429 || status >= 500
        ? "Try again later."
        : "Check the address; if the data needs a login, download it and upload it.";
  return new Problem("load_failed", `${host} answered ${status}. ${advice}`);
}
