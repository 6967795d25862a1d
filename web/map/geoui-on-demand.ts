import { create } from "zustand";
import type { GeoUIBridge } from "../../src/geoui/index.ts";

/** Whether any script has looked for `window.geoui`. */
export const useGeoUIWanted = create(() => ({ wanted: false }));

let bridge: GeoUIBridge | undefined;

// Few visits use it, and it needs the protocol's schemas and NASA's whole catalogue. Clients wait
// for `window.geoui?.ready`, so their first look is early enough to start loading those.
Object.defineProperty(window, "geoui", {
  configurable: true,
  get() {
    if (!useGeoUIWanted.getState().wanted) useGeoUIWanted.setState({ wanted: true });
    return bridge;
  },
  set(installed?: GeoUIBridge) {
    bridge = installed;
  },
});
