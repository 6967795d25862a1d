import { type Extension, readFields, withFields } from "../extension.ts";
import {
  GEOGRAPHIC,
  GEOUI_VERSION,
  type GeoIntent,
  type LayerRef,
  type Viewport,
} from "../intent.ts";
import type { TimeWindow } from "../time.ts";

type Fields = Record<string, unknown>;

interface Piece<Value> {
  get(): Value;
  set(value: Value): void;
}

/** A piece of the app's state. An extension's fields go without their prefix. */
export type Attachment =
  | ({ kind: "viewport" } & Piece<Viewport>)
  | ({ kind: "time" } & Piece<TimeWindow | null>)
  | ({ kind: "layers" } & Piece<LayerRef[]>)
  | ({ kind: "extension"; spec: Extension } & Piece<Fields | null>)
  | ({ kind: "layerExtension"; spec: Extension } & Piece<Record<string, Fields>>)
  | ({ kind: "intent"; specs: readonly Extension[] } & Piece<GeoIntent>);

/** One attachment's share of a wanted intent, beside its share of the present one. */
interface Part {
  wanted: unknown;
  current: unknown;
  set(): void;
}

export function extensionsOf(attachments: Attachment[]): Extension[] {
  const specs = attachments.flatMap((attachment) => {
    if (attachment.kind === "intent") return attachment.specs;
    return "spec" in attachment ? [attachment.spec] : [];
  });
  return [...new Map(specs.map((spec) => [spec.name, spec])).values()];
}

/** Layers must be in place before the extensions that sit on them. */
const ORDER = ["intent", "viewport", "time", "layers", "extension", "layerExtension"];

export function assemble(attachments: Attachment[]): GeoIntent {
  const about = {
    geoui_version: GEOUI_VERSION,
    geoui_extensions: extensionsOf(attachments).map(({ uri }) => uri),
  };
  const intent = attachments
    .toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind))
    .reduce(addPiece, { ...about, viewport: { crs: GEOGRAPHIC }, layers: [] });
  return { ...intent, ...about };
}

function addPiece(intent: GeoIntent, attachment: Attachment): GeoIntent {
  switch (attachment.kind) {
    case "intent":
      return attachment.get();
    case "viewport":
    case "time":
    case "layers":
      return { ...intent, [attachment.kind]: attachment.get() };
    case "extension":
      return withFields(attachment.spec, intent, attachment.get());
    case "layerExtension": {
      const byId = new Map(Object.entries(attachment.get()));
      const styled = (layer: LayerRef) =>
        withFields(attachment.spec, layer, byId.get(layer.id) ?? null);
      return { ...intent, layers: intent.layers.map(styled) };
    }
  }
}

export function partFor(attachment: Attachment, wanted: GeoIntent, current: GeoIntent): Part {
  const part = <Value>(piece: Piece<Value>, select: (intent: GeoIntent) => Value): Part => ({
    wanted: withoutBlanks(select(wanted)),
    current: withoutBlanks(select(current)),
    set: () => piece.set(select(wanted)),
  });
  switch (attachment.kind) {
    case "intent":
      return part(attachment, (intent) => intent);
    case "viewport":
      return part(attachment, ({ viewport }) => viewport);
    case "time":
      return part(attachment, ({ time }) => time ?? null);
    case "layers":
      return part(attachment, ({ layers }) =>
        layers.map(({ id, visible, opacity }) => ({ id, visible, opacity })),
      );
    case "extension":
      return part(attachment, (intent) => readFields(attachment.spec, intent));
    case "layerExtension":
      return part(attachment, ({ layers }) => fieldsById(attachment.spec, layers));
  }
}

function fieldsById(spec: Extension, layers: LayerRef[]): Record<string, Fields> {
  return Object.fromEntries(
    layers.flatMap((layer) => {
      const fields = readFields(spec, layer);
      return fields ? [[layer.id, fields]] : [];
    }),
  );
}

/** Null, undefined and absent are one and the same in an intent. */
function withoutBlanks(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value, (_key, item) => item ?? undefined) ?? "null");
}
