import { dequal } from "dequal/lite";
import { useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Extension, FieldsOf } from "../extension.ts";
import type { GeoIntent, LayerRef, Viewport } from "../intent.ts";
import { type Attachment, extensionsOf } from "../page/attachments.ts";
import type { GeoUIBridge } from "../page/registry.ts";
import type { TimeWindow } from "../time.ts";
import { useRegistry } from "./provider.ts";

type Setter<Value> = (value: Value) => void;

/** Attaches once for as long as the component is mounted, and always to its newest closures. */
function useAttachment(attachment: Attachment): void {
  const registry = useRegistry();
  const [attached] = useState(() => ({ ...attachment }));
  const committed = useRef<unknown>(undefined);
  useLayoutEffect(() => {
    Object.assign(attached, attachment);
    const now = [attachment.get(), extensionsOf([attachment]).map(({ uri }) => uri)];
    if (dequal(committed.current, now)) return;
    committed.current = now;
    registry.markSettled();
  });
  useLayoutEffect(() => registry.attach(attached), [registry, attached]);
}

export function useGeoUIViewport(value: Viewport, set: Setter<Viewport>): void {
  useAttachment({ kind: "viewport", get: () => value, set });
}

export function useGeoUITime(value: TimeWindow | null, set: Setter<TimeWindow | null>): void {
  useAttachment({ kind: "time", get: () => value, set });
}

/** Lowest first. */
export function useGeoUILayers(value: LayerRef[], set: Setter<LayerRef[]>): void {
  useAttachment({ kind: "layers", get: () => value, set });
}

/** The app supports an extension for as long as its hook is mounted. Null means not in use. */
export function useGeoUIExtension<Spec extends Extension>(
  spec: Spec,
  fields: FieldsOf<Spec> | null,
  set: Setter<FieldsOf<Spec> | null>,
): void {
  useAttachment({ kind: "extension", spec, get: () => fields, set });
}

/** Covers side A. Side B's layers keep their own prefixed keys, within `compare`'s `layers`. */
export function useGeoUILayerExtension<Spec extends Extension>(
  spec: Spec,
  fieldsById: Record<string, FieldsOf<Spec>>,
  set: Setter<Record<string, FieldsOf<Spec>>>,
): void {
  useAttachment({ kind: "layerExtension", spec, get: () => fieldsById, set });
}

/** In place of all the hooks above, for an app whose state is already an intent. */
export function useGeoUIIntent(
  specs: readonly Extension[],
  intent: GeoIntent,
  set: Setter<GeoIntent>,
): void {
  useAttachment({ kind: "intent", specs, get: () => intent, set });
}

export function useGeoUIBridge(): GeoUIBridge {
  return useRegistry().bridge;
}

/** The live intent. */
export function useGeoUIState(): GeoIntent {
  const { bridge, subscribe } = useRegistry();
  const [state, setState] = useState(bridge.getState);
  useEffect(() => {
    const refresh = () => setState(bridge.getState());
    refresh();
    return subscribe(refresh);
  }, [bridge, subscribe]);
  return state;
}
