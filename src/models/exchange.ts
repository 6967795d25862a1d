import type { Dispatcher } from "undici";
import { eitherSignal, retryAfterMs } from "../base/waiting.ts";

/** Node's fetch gives up after this, and a model on a small CPU can need longer. */
const FETCH_SILENCE_SECONDS = 300;

/** Client libraries add others from the environment, which may not be meant for this address. */
const SENT_HEADERS =
  /^(accept|content-type|user-agent|authorization|x-api-key|anthropic-(version|beta))$/;

/** An HTTP reply that was not a success. */
export interface Refusal {
  status: number;
  body: string;
  retryAfterMs?: number;
}

/** Changes a JSON request on its way out, for fields that a client library cannot send. */
export type RewriteBody = (body: Record<string, unknown>) => Record<string, unknown>;

/**
 * One request to a model. Client libraries differ in whether they heed a signal and in what
 * their errors keep, so they all go through this `fetch`, which does both.
 */
export class Exchange {
  readonly signal: AbortSignal;
  refusal: Refusal | undefined;
  timedOut = false;
  readonly silenceSeconds: number;
  readonly #ended = new AbortController();

  constructor(silenceSeconds: number, signal?: AbortSignal) {
    this.silenceSeconds = silenceSeconds;
    this.signal = eitherSignal(this.#ended.signal, signal);
  }

  fetcher(amend?: RewriteBody): typeof fetch {
    return async (input, init) => {
      const { url, method, headers: given, text } = await partsOf(input, init);
      const options = {
        method,
        headers: [...given].filter(([name]) => SENT_HEADERS.test(name)),
        body: text && amend ? JSON.stringify(amend(JSON.parse(text))) : text || undefined,
        signal: this.signal,
        dispatcher:
          this.silenceSeconds > FETCH_SILENCE_SECONDS ? await withoutTimeouts() : undefined,
      };
      const response = await fetch(url, options);
      if (response.ok) return response;
      const { status, headers } = response;
      this.refusal = { status, body: await response.text(), retryAfterMs: retryAfterMs(headers) };
      throw new Error(`HTTP ${status}`);
    };
  }

  /** The items of a stream, given up once it stays silent for too long. Ends the exchange. */
  async *watch<Item>(open: () => Promise<AsyncIterable<Item>>): AsyncGenerator<Item> {
    try {
      const items = (await this.wait(open()))[Symbol.asyncIterator]();
      for (;;) {
        const next = await this.wait(items.next());
        if (next.done) return;
        yield next.value;
      }
    } finally {
      this.#ended.abort();
    }
  }

  async wait<Value>(pending: Promise<Value>): Promise<Value> {
    const timer = setTimeout(
      () => {
        this.timedOut = true;
        this.#ended.abort();
      },
      Math.min(this.silenceSeconds * 1000, 2 ** 31 - 1),
    );
    try {
      return await pending;
    } finally {
      clearTimeout(timer);
    }
  }
}

/** Mistral's client hands over a `Request`, and the others an address and text. */
async function partsOf(...[input, init = {}]: Parameters<typeof fetch>) {
  if (input instanceof Request) {
    const { url, method, headers } = input;
    return { url, method, headers, text: await input.text() };
  }
  const { method, headers, body } = init;
  return { url: input, method, headers: new Headers(headers), text: String(body ?? "") };
}

async function withoutTimeouts(): Promise<Pick<Dispatcher, "dispatch">> {
  const { getGlobalDispatcher } = await import("undici");
  return {
    dispatch: (options, handler) =>
      getGlobalDispatcher().dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler),
  };
}
