/** Makes a React app readable and writable as a GeoIntent, through `window.geoui`. */

export type { Attachment } from "../page/attachments.ts";
export {
  createRegistry,
  type GeoUIBridge,
  installBridge,
  type Registry,
  type RegistryOptions,
} from "../page/registry.ts";
export { extensions } from "../standard.ts";
export {
  useGeoUIBridge,
  useGeoUIExtension,
  useGeoUIIntent,
  useGeoUILayerExtension,
  useGeoUILayers,
  useGeoUIState,
  useGeoUITime,
  useGeoUIViewport,
} from "./hooks.ts";
export { GeoUIProvider, type GeoUIProviderProps } from "./provider.ts";
