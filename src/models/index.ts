import { Problem } from "../base/problem.ts";
import type { Config } from "../config/index.ts";
import type { ModelChoice } from "../wire/models.ts";
import type { ChatModel } from "./chat-model.ts";

export interface Models {
  /** The chosen model, else the configured or detected one. Throws `no_model` with the fix. */
  chat(choice?: ModelChoice): Promise<ChatModel>;
}

export function createModels(_config: Config): Models {
  return {
    async chat() {
      throw new Problem("no_model", "No model is connected.", { status: 503 });
    },
  };
}
