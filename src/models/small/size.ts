import type { Config } from "../../config/index.ts";
import type { OllamaLibrary } from "../ollama.ts";
import type { Target } from "../target.ts";

const SMALL_BELOW_BILLIONS = 9;

/** The largest size that a text names, as "qwen3:30b-a3b" or "3.2B" do. */
function billionsIn(text: string): number | undefined {
  const sizes = [...text.matchAll(/(?:(\d+)x)?(\d+(?:\.\d+)?)([bm])(?![a-z\d])/gi)].map(
    ([, experts = 1, amount, unit = ""]) =>
      (Number(experts) * Number(amount)) / (/m/i.test(unit) ? 1000 : 1),
  );
  // A name's "1m" is the length of its context.
  const largest = Math.max(...sizes);
  return largest >= 0.1 ? largest : undefined;
}

/** A model of unknown size is taken to be capable. */
export async function isSmall(
  target: Target,
  { SMALL_MODEL }: Config,
  library: OllamaLibrary,
): Promise<boolean> {
  if (SMALL_MODEL !== "auto") return SMALL_MODEL === "on";
  const known = target.api === "ollama" ? await library.show(target).catch(() => {}) : undefined;
  const billions = billionsIn(known?.parameters ?? "") ?? billionsIn(target.model);
  return billions !== undefined && billions < SMALL_BELOW_BILLIONS;
}
