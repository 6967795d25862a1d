import { LRUCache } from "lru-cache";
import type { ModelResponse, Ollama } from "ollama";
import type { Problem } from "../base/problem.ts";
import type { InstalledModel, PullEvent } from "../wire/models.ts";
import { SUGGESTED_LOCAL } from "./catalog.ts";
import { Exchange } from "./exchange.ts";
import { explain, failure, unreachable } from "./failures.ts";
import { remembered } from "./remembered.ts";
import { authorization, type Target } from "./target.ts";

const LOOKUP_SECONDS = 5;

export interface Capabilities {
  tools: boolean;
  vision: boolean;
  cloud: boolean;
  contextTokens: number | undefined;
  /** Such as "3.2B". */
  parameters: string | undefined;
}

/** What Ollama servers have. Both look-ups throw a Problem, which is remembered like an answer. */
export interface OllamaLibrary {
  /** The models at the target's address, those we suggest first. */
  list(target: Target): Promise<InstalledModel[]>;
  show(target: Target): Promise<Capabilities>;
  forget(): void;
}

export function createOllamaLibrary(): OllamaLibrary {
  const lists = remembered<InstalledModel[]>();
  // For a cloud model, each look-up is a trip to ollama.com.
  const shown = remembered<Capabilities>(60_000);
  // A digest names a model's content, so what it can do never changes.
  const byDigest = new LRUCache<string, Capabilities>({ max: 512 });

  async function describe(entry: ModelResponse, server: Target): Promise<InstalledModel> {
    const { name, size, digest } = entry;
    const known =
      byDigest.get(digest) ?? (await abilitiesOf({ ...server, model: name }).catch(() => {}));
    if (known) byDigest.set(digest, known);
    const cloud = "remote_host" in entry || Boolean(known?.cloud);
    return {
      name,
      bytes: size,
      tools: known?.tools ?? false,
      vision: known?.vision ?? false,
      cloud,
    };
  }

  async function installed(server: Target): Promise<InstalledModel[]> {
    const entries = await lookUp(server, async (client) => [...(await client.list()).models]).catch(
      (problem: Problem) => {
        throw problem.kind === "model_unreachable"
          ? problem
          : unreachable(server, "something else answers there");
      },
    );
    const models = await Promise.all(entries.map((entry) => describe(entry, server)));
    return models.sort((a, b) => rank(a) - rank(b));
  }

  return {
    list: (target) => lists.get(target.url, () => installed(target)),
    show: (target) => shown.get(`${target.url} ${target.model}`, () => abilitiesOf(target)),
    forget() {
      lists.clear();
      shown.clear();
    },
  };
}

/** Ollama keeps what was downloaded, so a pull that is stopped can be taken up again. */
export async function* pullModel(
  target: Target,
  silenceSeconds: number,
  signal: AbortSignal,
): AsyncGenerator<PullEvent> {
  const exchange = new Exchange(silenceSeconds, signal);
  const client = await connect(target, exchange);
  const layers = new Map<string, { total: number; completed: number }>();
  const sum = (key: "total" | "completed") =>
    [...layers.values()].reduce((bytes, layer) => bytes + layer[key], 0);
  try {
    const steps = exchange.watch(() => client.pull({ model: target.model, stream: true }));
    for await (const { status, digest, total = 0, completed = 0 } of steps) {
      if (digest) layers.set(digest, { total, completed });
      yield {
        type: "progress",
        status,
        completedBytes: sum("completed"),
        totalBytes: sum("total"),
      };
    }
  } catch (error) {
    const problem = explain(error, target, exchange);
    if (!problem.message.includes("file does not exist")) throw problem;
    throw failure(
      "model_not_found",
      `Ollama's library has no model "${target.model}". See https://ollama.com/search for names.`,
    );
  }
}

async function abilitiesOf(target: Target): Promise<Capabilities> {
  const shown = await lookUp(target, (client) => client.show({ model: target.model }));
  const capabilities = shown.capabilities ?? [];
  const facts = Object.entries(shown.model_info ?? {});
  const context = facts.find(([key]) => /^[^.]+\.context_length$/.test(key))?.[1];
  return {
    tools: capabilities.includes("tools"),
    vision: capabilities.includes("vision"),
    cloud: "remote_host" in shown || /[:-]cloud$/i.test(target.model),
    contextTokens: Number(context) || undefined,
    parameters: shown.details?.parameter_size,
  };
}

async function lookUp<Answer>(target: Target, ask: (client: Ollama) => Promise<Answer>) {
  const exchange = new Exchange(LOOKUP_SECONDS);
  const client = await connect(target, exchange);
  try {
    return await exchange.wait(ask(client));
  } catch (error) {
    throw exchange.timedOut ? unreachable(target, "no answer") : explain(error, target, exchange);
  }
}

async function connect(target: Target, exchange: Exchange): Promise<Ollama> {
  const { Ollama } = await import("ollama");
  return new Ollama({
    host: target.url,
    headers: authorization(target),
    fetch: exchange.fetcher(),
  });
}

function rank({ name }: InstalledModel): number {
  const at = SUGGESTED_LOCAL.findIndex((suggested) => suggested.name === name);
  return at < 0 ? SUGGESTED_LOCAL.length : at;
}
