import { useEffect } from "react";
import { create } from "zustand";
import { useMap } from "./render/map-view.tsx";

/** The MapLibre sources that could not be loaded in full. */
export const useFailedSources = create<{ failed: string[] }>(() => ({ failed: [] }));

/** A failure is forgotten with its source, so hiding a layer and showing it tries again. */
export function WatchSources() {
  const map = useMap();
  useEffect(() => {
    const sources = new Map<string, unknown>();
    function report(): void {
      for (const [id, source] of sources) if (map.getSource(id) !== source) sources.delete(id);
      const failed = [...sources.keys()];
      if (String(failed) !== String(useFailedSources.getState().failed)) {
        useFailedSources.setState({ failed });
      }
    }
    const subscriptions = [
      map.on("styledata", report),
      map.on("error", (event) => {
        if (!("sourceId" in event) || typeof event.sourceId !== "string") return;
        sources.set(event.sourceId, map.getSource(event.sourceId));
        report();
      }),
    ];
    return () => {
      for (const subscription of subscriptions) subscription.unsubscribe();
    };
  }, [map]);
  return null;
}
