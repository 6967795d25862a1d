import { messageOf, Problem } from "../base/problem.ts";
import { type Config, hasLogins } from "../config/index.ts";
import type {
  ModelChoice,
  ModelList,
  ModelStatus,
  ModelTrial,
  PullEvent,
  Readiness,
} from "../wire/models.ts";
import { HOSTED, HOSTED_IDS, SUGGESTED_LOCAL } from "./catalog.ts";
import type { ChatModel } from "./chat-model.ts";
import { contextFinder } from "./context-size.ts";
import { findChatTarget } from "./detect.ts";
import { cannotCallTools } from "./failures.ts";
import { createOllamaLibrary, pullModel } from "./ollama.ts";
import { isSmall } from "./small/size.ts";
import { ollamaTarget, serverKey, type Target } from "./target.ts";
import { type VisionModel, visionFinder } from "./vision.ts";

export interface Models {
  /** The chosen model, else the configured or detected one. Throws `no_model` with the fix. */
  chat(choice?: ModelChoice): Promise<ChatModel>;
  /** A model that reads images; `choice` is the run's chat model. Throws when there is none. */
  vision(choice?: ModelChoice): Promise<VisionModel>;
  /** Why `vision` would throw, or undefined. Cheap enough to ask before every model call. */
  whyNoVision(choice?: ModelChoice): Promise<Problem | undefined>;
  /** Quick, and never throws. Hosted providers are not called. */
  status(): Promise<ModelStatus>;
  /** What could be connected. */
  list(): Promise<ModelList>;
  /** Calls the model, twice, to see that it can use a tool. Never throws. */
  test(choice: ModelChoice | undefined, signal: AbortSignal): Promise<ModelTrial>;
  /** Has Ollama download a model. The last event is `done` or `failed`. */
  pull(name: string, signal: AbortSignal): AsyncIterable<PullEvent>;
}

export function createModels(config: Config): Models {
  const library = createOllamaLibrary();
  const silenceSeconds = config.MODEL_TIMEOUT_SECONDS;
  const vision = visionFinder(config, library);
  const contextOf = contextFinder(config, library);

  async function chat(choice?: ModelChoice): Promise<ChatModel> {
    const target = await findChatTarget(choice, config, library);
    const contextTokens = await contextOf(target);
    const { streamChat } = await import("./chat.ts");
    const model: ChatModel = {
      label: target.label,
      contextTokens,
      stream: (request) => streamChat(target, { contextTokens, silenceSeconds }, request),
    };
    if (!(await isSmall(target, config, library))) return model;
    return (await import("./small/index.ts")).withRepairs(model);
  }

  async function checkLocal(target: Target): Promise<void> {
    if (target.api !== "ollama") return;
    if (!(await library.show(target)).tools) throw cannotCallTools(target);
  }

  async function status(): Promise<ModelStatus> {
    const [chatting, seeing] = await Promise.all([
      readiness(findChatTarget(undefined, config, library), checkLocal),
      readiness(vision()),
    ]);
    return { chat: chatting, vision: seeing };
  }

  return {
    chat,
    vision,
    status,
    whyNoVision: (choice) => vision(choice).then(() => undefined, asProblem),

    async list() {
      library.forget();
      const installed = library.list(ollamaTarget("", config)).then(
        (models) => ({ running: true, models }),
        (error) => ({ running: false, models: [], fault: asProblem(error).toJSON() }),
      );
      return {
        status: await status(),
        providers: HOSTED_IDS.map((id) => {
          const { name, suggested, keyVariable, keysUrl } = HOSTED[id];
          const hasServerKey = Boolean(serverKey(id, config));
          return { id, name, suggested: [...suggested], keyVariable, keysUrl, hasServerKey };
        }),
        ollama: { ...(await installed), suggested: SUGGESTED_LOCAL },
        canPull: !hasLogins(config),
        canSetBaseUrl: !hasLogins(config),
      };
    },

    async test(choice, signal) {
      const { tryToolCalling } = await import("./trial.ts");
      const started = performance.now();
      const result = await readiness(chat(choice), (model) => tryToolCalling(model, signal));
      return { ...result, milliseconds: Math.round(performance.now() - started) };
    },

    async *pull(name, signal) {
      const target = ollamaTarget(name, config);
      try {
        yield* pullModel(target, silenceSeconds, signal);
        library.forget();
        yield { type: "done", model: target.label };
      } catch (error) {
        yield { type: "failed", fault: asProblem(error).toJSON() };
      }
    },
  };
}

async function readiness<Model extends { label: string }>(
  finding: Promise<Model>,
  check?: (model: Model) => Promise<void>,
): Promise<Readiness> {
  let model: Model | undefined;
  try {
    model = await finding;
    await check?.(model);
    return { ready: true, model: model.label };
  } catch (error) {
    return { ready: false, model: model?.label, fault: asProblem(error).toJSON() };
  }
}

function asProblem(error: unknown): Problem {
  return error instanceof Problem ? error : new Problem("model_error", messageOf(error));
}
