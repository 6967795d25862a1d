import {
  createContext,
  createElement,
  type ReactNode,
  useContext,
  useEffect,
  useLayoutEffect,
  useState,
} from "react";
import {
  createRegistry,
  installBridge,
  type Registry,
  type RegistryOptions,
} from "../page/registry.ts";

export interface GeoUIProviderProps extends RegistryOptions {
  /** False keeps `window.geoui` unset; `useGeoUIBridge` still gives the object. */
  install?: boolean;
  children?: ReactNode;
}

const RegistryContext = createContext<Registry | null>(null);

/** Makes whatever its descendants attach readable and writable as one intent. */
export function GeoUIProvider(props: GeoUIProviderProps): ReactNode {
  const { install = true, children, ...options } = props;
  const [registry] = useState(() => createRegistry(options));
  useLayoutEffect(() => registry.configure(options));
  useEffect(() => {
    registry.markReady();
    return () => registry.markReady(false);
  }, [registry]);
  useEffect(() => (install ? installBridge(registry) : undefined), [install, registry]);
  return createElement(RegistryContext.Provider, { value: registry }, children);
}

export function useRegistry(): Registry {
  const registry = useContext(RegistryContext);
  if (!registry) throw new Error("GeoUI hooks must be used inside a <GeoUIProvider>.");
  return registry;
}
