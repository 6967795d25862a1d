import { VERSION } from "../base/package.ts";
import { codeOf, messageOf, Problem } from "../base/problem.ts";
import { describeWait, eitherSignal, MAX_WAIT_MS, retryAfterMs, waitFor } from "../base/waiting.ts";

export interface RequestOptions {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
  /** How long the server may stay silent, before its reply or within it. Default 30 s. */
  timeoutMs?: number;
  /** Further attempts after a 429, a 5xx or a broken connection. Default 3. */
  retries?: number;
}

/** A whole reply. Any status can come back: what a 404 means is the caller's business. */
export interface Reply {
  status: number;
  ok: boolean;
  headers: Headers;
  body: Buffer;
}

export const USER_AGENT = `Plumbline/${VERSION}`;

const FIRST_PAUSE_MS = 250;
const MAX_PAUSE_MS = 30_000;
/** Trying again cannot help, and being offline should be known at once. */
const HOPELESS = new Set([
  "ENOTFOUND",
  "EAI_AGAIN",
  "ECONNREFUSED",
  "ENETUNREACH",
  "ENOSPC",
  // A proxy has refused the tunnel.
  "UND_ERR_ABORTED",
]);

/**
 * Asks a service that the operator configured, with a deadline and back-off.
 * Throws the Problem `unreachable`, which names the host but never the query string.
 */
export function request(url: string, options: RequestOptions = {}): Promise<Reply> {
  return withRetries(url, options, () => requestOnce(url, options));
}

/** Tries again after a busy server or a broken connection, and never sooner than the server allows. */
export async function withRetries<Answer extends Pick<Reply, "status" | "headers">>(
  url: string,
  { signal, retries = 3 }: Pick<RequestOptions, "signal" | "retries">,
  send: () => Promise<Answer>,
  isBusy = ({ status }: Answer) => status === 429 || status >= 500,
): Promise<Answer> {
  const { host } = new URL(url);
  for (let attempt = 0; ; attempt++) {
    let pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** attempt * (1 + Math.random() / 2), MAX_PAUSE_MS);
    try {
      const reply = await send();
      if (attempt === retries || !isBusy(reply)) return reply;
      pauseMs = retryAfterMs(reply.headers) ?? pauseMs;
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof Problem) throw error;
      if (attempt === retries || HOPELESS.has(codeOf(error) ?? "")) throw unreachable(url, error);
    }
    if (pauseMs > MAX_WAIT_MS) {
      const detail = `${host} takes no requests for now. Try again in ${describeWait(pauseMs)}.`;
      throw new Problem("unreachable", detail, { status: 502 });
    }
    await waitFor(host, pauseMs, signal);
  }
}

async function requestOnce(url: string, options: RequestOptions): Promise<Reply> {
  const { method, headers, body, signal, timeoutMs = 30_000 } = options;
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(new Error("no answer in time")), timeoutMs);
  try {
    const response = await fetch(url, {
      method,
      body,
      headers: { "user-agent": USER_AGENT, ...headers },
      signal: eitherSignal(silence.signal, signal),
    });
    const chunks: Uint8Array[] = [];
    timer.refresh();
    for await (const chunk of response.body ?? []) {
      chunks.push(chunk);
      timer.refresh();
    }
    const { status, ok } = response;
    return { status, ok, headers: response.headers, body: Buffer.concat(chunks) };
  } finally {
    clearTimeout(timer);
  }
}

export function unreachable(url: string, cause: unknown): Problem {
  const reason = reasonOf(cause);
  return new Problem("unreachable", `${new URL(url).host} cannot be reached (${reason}).`, {
    status: 502,
    cause,
  });
}

/** The system's code where there is one. Undici's own codes say less than its words, which name a proxy's refusal. */
function reasonOf(error: unknown): string {
  const code = codeOf(error);
  if (code && !code.startsWith("UND_")) return code;
  return error instanceof Error && error.cause ? reasonOf(error.cause) : messageOf(error);
}
