import { lazy, Suspense } from "react";
import { Loading } from "../ui/status.tsx";
import "./map-pane.css";

// MapLibre is most of the page's script, and the chat should not wait for it.
const ThreadMap = lazy(() => import("./thread-map.tsx"));

/** Fills its parent with the open thread's map. */
export function MapPane() {
  return (
    <section className="map-pane" aria-label="Map">
      <Suspense fallback={<Loading>Loading the map</Loading>}>
        <ThreadMap />
      </Suspense>
    </section>
  );
}
