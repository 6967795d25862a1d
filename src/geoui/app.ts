import type { ExtensionEntry } from "./extension.ts";
import type { GeoIntent } from "./intent.ts";

export type RefusalCode =
  "not_ready" | "invalid_intent" | "unsupported_extension" | "unsupported_value" | "unknown_layer";

/** Why an intent was not rendered, in words that let a model put it right. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly code: RefusalCode;

  constructor(code: RefusalCode, message: string) {
    super(message);
    this.code = code;
  }
}

export interface LayerEntry {
  id: string;
  title: string;
  /** `period` is an ISO 8601 duration such as `P1D`. */
  time?: { start: string; end?: string; period?: string };
}

export interface Description {
  /** Of the adapter. */
  version: string;
  protocol: string;
  extensions: ExtensionEntry[];
  layers: LayerEntry[];
}

export type RenderResult =
  | { ok: true; state: GeoIntent; settled: boolean }
  | { ok: false; code: RefusalCode; error: string };

/** Anything that can be driven by intents: `window.geoui`, a page over CDP, a link builder. */
export interface GeoUIApp {
  describe(): Description | Promise<Description>;
  getState(): GeoIntent | Promise<GeoIntent>;
  /** Replaces the whole state: what the intent omits returns to its default. Never rejects. */
  render(intent: unknown): Promise<RenderResult>;
}

/** The version of the adapters in this package. */
export const ADAPTER_VERSION = "1.0.0";

/** A failure as `render` reports it. One that the app's own code threw is about a value. */
export function refused(error: unknown): RenderResult {
  if (error instanceof Refusal) return { ok: false, code: error.code, error: error.message };
  return { ok: false, code: "unsupported_value", error: String(error) };
}
