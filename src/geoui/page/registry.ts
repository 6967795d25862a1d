import { dequal } from "dequal/lite";
import { acceptIntent } from "../accept.ts";
import {
  ADAPTER_VERSION,
  type Description,
  type GeoUIApp,
  type LayerEntry,
  Refusal,
  type RenderResult,
  refused,
} from "../app.ts";
import { describeExtension } from "../extension.ts";
import { GEOGRAPHIC, GEOUI_VERSION, type GeoIntent } from "../intent.ts";
import { layerIds } from "../standard.ts";
import { type Attachment, assemble, extensionsOf, partFor } from "./attachments.ts";

export interface RegistryOptions {
  /** The app's catalogue. Without one, any id is accepted. */
  layers?: readonly LayerEntry[];
  /** Default: `["EPSG:4326"]`. */
  crs?: readonly string[];
  /** The app's own check, run last. It returns a message to refuse the intent. */
  validate?: (intent: GeoIntent) => string | null | undefined;
  /** How long `render` waits for the app to take the change. Default 2000. */
  settleTimeoutMs?: number;
}

/** `window.geoui`. */
export interface GeoUIBridge extends GeoUIApp {
  readonly version: string;
  readonly protocol: string;
  readonly ready: boolean;
  describe(): Description;
  getState(): GeoIntent;
}

/** Joins pieces of an app's own state into one intent. It keeps none of that state. */
export interface Registry {
  readonly bridge: GeoUIBridge;
  /** Returns the function that detaches it. */
  attach(attachment: Attachment): () => void;
  configure(options: RegistryOptions): void;
  markReady(ready?: boolean): void;
  /** Says that the app's state has changed, whether a render or the user changed it. */
  markSettled(): void;
  subscribe(listener: () => void): () => void;
}

declare global {
  interface Window {
    geoui?: GeoUIBridge;
  }
}

const LISTED_LAYERS = 12;

export function createRegistry(initialOptions: RegistryOptions = {}): Registry {
  const attachments = new Set<Attachment>();
  const listeners = new Set<() => void>();
  let options = initialOptions;
  let ready = false;
  let lastRender: Promise<unknown> = Promise.resolve();

  const getState = () => structuredClone(assemble([...attachments]));

  function notify(): void {
    for (const listener of listeners) listener();
  }

  function subscribe(listener: () => void): () => void {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }

  function accept(input: unknown): GeoIntent {
    if (!ready) throw new Refusal("not_ready", "The app has not started yet. Try again.");
    const catalogue = options.layers?.map(({ id }) => id);
    // Whatever getState() gave can be rendered again, even a layer that has left the catalogue.
    const known = catalogue && new Set([...catalogue, ...layerIds(getState())]);
    const intent = acceptIntent(input, {
      extensions: extensionsOf([...attachments]),
      crs: options.crs ?? [GEOGRAPHIC],
      hasLayer: known && ((id) => known.has(id)),
      suggestLayers: () => (catalogue && catalogue.length <= LISTED_LAYERS ? catalogue : []),
    });
    const objection = options.validate?.(intent);
    if (objection) throw new Refusal("unsupported_value", objection);
    return intent;
  }

  function nextChange(): { happened: Promise<boolean>; stop: (happened: boolean) => void } {
    let stop: (happened: boolean) => void = () => {};
    const happened = new Promise<boolean>((resolve) => {
      const timer = setTimeout(() => stop(false), options.settleTimeoutMs ?? 2000);
      const unsubscribe = subscribe(() => stop(true));
      stop = (outcome) => {
        clearTimeout(timer);
        unsubscribe();
        resolve(outcome);
      };
    });
    return { happened, stop };
  }

  async function apply(input: unknown): Promise<RenderResult> {
    const intent = accept(input);
    const behind = () => {
      const state = assemble([...attachments]);
      return [...attachments]
        .map((attachment) => partFor(attachment, intent, state))
        .filter(({ wanted, current }) => !dequal(wanted, current));
    };
    const { happened, stop } = nextChange();
    try {
      for (const part of behind()) part.set();
      if (behind().length === 0) stop(true);
      const settled = await happened;
      return { ok: true, state: getState(), settled };
    } finally {
      stop(false);
    }
  }

  return {
    bridge: {
      version: ADAPTER_VERSION,
      protocol: GEOUI_VERSION,
      get ready() {
        return ready;
      },
      describe: () => ({
        version: ADAPTER_VERSION,
        protocol: GEOUI_VERSION,
        extensions: extensionsOf([...attachments]).map(describeExtension),
        layers: structuredClone([...(options.layers ?? [])]),
      }),
      getState,
      render(input) {
        // One at a time, so that each caller is told the state that its own intent produced.
        const result = lastRender.then(() => apply(input)).catch(refused);
        lastRender = result;
        return result;
      },
    },
    attach(attachment) {
      attachments.add(attachment);
      notify();
      return () => {
        attachments.delete(attachment);
        notify();
      };
    },
    configure(next) {
      options = next;
    },
    markReady(value = true) {
      ready = value;
    },
    markSettled: notify,
    subscribe,
  };
}

/** Publishes the registry as `window.geoui`. Returns the function that takes it away. */
export function installBridge({ bridge }: Registry): () => void {
  window.geoui = bridge;
  return () => {
    if (window.geoui === bridge) delete window.geoui;
  };
}
