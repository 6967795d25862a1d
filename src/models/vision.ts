import { isRecord } from "../base/json.ts";
import { Problem } from "../base/problem.ts";
import { cleanText } from "../base/text.ts";
import type { Config } from "../config/index.ts";
import type { ModelChoice } from "../wire/models.ts";
import { DEFAULT_LOCAL_MODEL, HOSTED } from "./catalog.ts";
import { serverProps } from "./context-size.ts";
import { findChatTarget } from "./detect.ts";
import { failure } from "./failures.ts";
import type { OllamaLibrary } from "./ollama.ts";
import { remembered } from "./remembered.ts";
import { ollamaTarget, type Target } from "./target.ts";

export interface Picture {
  bytes: Uint8Array;
  mediaType: "image/png" | "image/jpeg";
}

export interface VisionModel {
  /** `provider:model`. */
  label: string;
  /** Whether pictures given to it leave this machine. */
  leavesMachine: boolean;
  /** The model's words, without its thinking. Never empty. */
  read(request: { prompt: string; images: Picture[]; signal: AbortSignal }): Promise<string>;
}

/** `interpret_image` promises these kinds whatever the provider. All others are `ollama_error`. */
const KINDS: Record<string, string> = {
  model_unreachable: "ollama_unavailable",
  model_timeout: "ollama_unavailable",
  model_unauthorized: "ollama_unauthorized",
  model_not_found: "model_not_found",
  empty_response: "empty_response",
};

const THIS_MACHINE = /^(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/;
const SEEING_IN_CLOUD = /^(gemma4|qwen3\.5):(.+-)?cloud$/;
const CURE = `Run \`ollama pull ${DEFAULT_LOCAL_MODEL}\`, or set OLLAMA_IMAGE_MODEL to a model with vision.`;

interface Seeing {
  target: Target;
  cloud: boolean;
  contextTokens?: number | undefined;
}

export type FindVisionModel = (choice?: ModelChoice) => Promise<VisionModel>;

/** `OLLAMA_IMAGE_MODEL`, else a local model with vision, else the chat model if it has vision. */
export function visionFinder(config: Config, library: OllamaLibrary): FindVisionModel {
  const servers = remembered<boolean>();

  async function named(model: string): Promise<Seeing> {
    const target = ollamaTarget(model, config);
    const seeing = await ifSeeing(target).catch((problem: Problem) => {
      // An older Ollama cannot describe a cloud model that was never pulled.
      if (problem.kind !== "model_not_found" || !SEEING_IN_CLOUD.test(model)) throw problem;
      return { target, cloud: true };
    });
    if (seeing) return seeing;
    throw failure("ollama_error", `${model} has no vision, and would ignore a picture. ${CURE}`);
  }

  async function detected(choice: ModelChoice | undefined): Promise<Seeing> {
    const listing = library.list(ollamaTarget("", config));
    const local = (await listing.catch(() => [])).filter(({ vision, cloud }) => vision && !cloud);
    const chat = await findChatTarget(choice, config, library).catch(() => undefined);
    // The chat model is in memory already, and loading a second one may push it out.
    const best = local.find(({ name }) => `ollama:${name}` === chat?.label) ?? local[0];
    const target = best ? ollamaTarget(best.name, config) : chat;
    const seeing = target && (await ifSeeing(target));
    if (seeing) return seeing;

    const blind = chat ? `${chat.label} is not known to read images` : "No model can read images";
    await listing.catch((problem: Problem) => {
      throw failure("model_unreachable", `${blind}, and ${problem.message} ${CURE}`);
    });
    throw failure(
      "model_not_found",
      `${blind}, and Ollama has no local model with vision. ${CURE}`,
    );
  }

  async function ifSeeing(target: Target): Promise<Seeing | undefined> {
    const { api, url, model } = target;
    if (api === "ollama") {
      const { vision, cloud, contextTokens } = await library.show(target);
      return vision ? { target, cloud, contextTokens } : undefined;
    }
    const sees =
      api === "compatible"
        ? await servers.get(url, () => saysItSees(target))
        : HOSTED[api].seeing.test(model);
    return sees ? { target, cloud: false } : undefined;
  }

  return async (choice) => {
    const model = config.OLLAMA_IMAGE_MODEL;
    const seeing = await (model ? named(model) : detected(choice)).catch(rethrow);
    return {
      label: seeing.target.label,
      leavesMachine: seeing.cloud || !THIS_MACHINE.test(new URL(seeing.target.url).hostname),
      read: (asked) => read(seeing, asked, config).catch(rethrow),
    };
  };
}

/** A server given by address is trusted with a picture only if it says it sees, as llama.cpp does. */
async function saysItSees(target: Target): Promise<boolean> {
  const props = await serverProps(target).catch(() => undefined);
  return isRecord(props?.modalities) && props.modalities.vision === true;
}

async function read(
  { target, contextTokens = Number.POSITIVE_INFINITY }: Seeing,
  { prompt, images, signal }: Parameters<VisionModel["read"]>[0],
  config: Config,
): Promise<string> {
  const { askAboutPictures } = await import("./chat.ts");
  const limits = {
    contextTokens: Math.min(config.MODEL_CONTEXT_TOKENS, contextTokens),
    silenceSeconds: config.MODEL_TIMEOUT_SECONDS,
  };
  const urls = images.map(
    ({ bytes, mediaType }) => `data:${mediaType};base64,${Buffer.from(bytes).toString("base64")}`,
  );
  const text = await askAboutPictures(target, limits, { text: cleanText(prompt), urls, signal });
  if (text.trim()) return cleanText(text.trim());
  throw failure(
    "empty_response",
    `${target.label} said nothing about the image. Ask again with a simpler question, or set OLLAMA_IMAGE_MODEL to a larger model.`,
  );
}

function rethrow(error: unknown): never {
  if (!(error instanceof Problem)) throw error;
  throw failure(KINDS[error.kind] ?? "ollama_error", error.message);
}
