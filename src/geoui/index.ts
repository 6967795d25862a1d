/** The GeoUI Intent Protocol v1.0.0: schemas, extensions, and the checking of incoming intents. */
export { acceptIntent, type Support } from "./accept.ts";
export {
  type Description,
  type GeoUIApp,
  type LayerEntry,
  Refusal,
  type RefusalCode,
  type RenderResult,
} from "./app.ts";
export { differences } from "./differences.ts";
export {
  defineExtension,
  describeExtension,
  type Extension,
  type ExtensionEntry,
  extensionJsonSchema,
  type FieldsOf,
  readFields,
  withFields,
} from "./extension.ts";
export {
  type Bbox,
  GEOUI_VERSION,
  type GeoIntent,
  geoIntentSchema,
  type LayerRef,
  layerRefSchema,
  toJsonSchema,
  type Viewport,
  viewportSchema,
} from "./intent.ts";
export type { Attachment } from "./page/attachments.ts";
export {
  createRegistry,
  type GeoUIBridge,
  installBridge,
  type Registry,
  type RegistryOptions,
} from "./page/registry.ts";
export {
  type Chart,
  type Compare,
  extensions,
  type RasterStyling,
  STANDARD_EXTENSIONS,
} from "./standard.ts";
export { type TimeWindow, timeWindowSchema } from "./time.ts";
