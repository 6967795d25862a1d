import { setWorkerUrl } from "maplibre-gl";
import workerUrl from "maplibre-gl/dist/maplibre-gl-worker.mjs?worker&url";
import { lazy, Suspense, useEffect, useState } from "react";
import type { Shape } from "../../src/map/look.ts";
import type { Bbox } from "../../src/wire/values.ts";
import { currentThread, useThread } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/status.tsx";
import { COAST_GONE_ZOOM } from "./basemap/outlines.ts";
import { WatchSources } from "./failed-sources.ts";
import { FeaturePopup } from "./feature-popup.tsx";
import { FollowViewport } from "./follow-viewport.tsx";
import { Footer } from "./footer.tsx";
import { useGeoUIWanted } from "./geoui-on-demand.ts";
import { ImageSwipe } from "./image-swipe.tsx";
import { LayerCard } from "./layers/layer-card.tsx";
import { viewOf } from "./render/camera.ts";
import { MapView, useMap } from "./render/map-view.tsx";
import { Toolbar } from "./toolbar.tsx";
import { type Scene, useScene } from "./use-scene.ts";
import "./thread-map.css";

setWorkerUrl(workerUrl);

const Sketch = lazy(() => import("./sketch.tsx"));
const NasaControls = lazy(() => import("./nasa/controls.tsx"));
const NasaCompare = lazy(() => import("./nasa/compare.tsx"));
const WindowGeoUI = lazy(() => import("./window-geoui.tsx"));

export default function ThreadMap() {
  const [streetView, setStreetView] = useState<Bbox | null>(null);
  const scene = useScene(streetView);
  const geoUIWanted = useGeoUIWanted((state) => state.wanted);
  // A drawing or a pop-up belongs to the map that it was begun on.
  const shown = useThread(({ id, viewedTurn }) => `${id} ${viewedTurn}`);
  return (
    <div className="thread-map" data-loading={scene.loading}>
      <MapView style={scene.style}>
        <FollowViewport />
        <WatchSources />
        <WatchStreetView onChange={setStreetView} />
        <Overlays key={shown} scene={scene} atStreetZoom={streetView !== null} />
      </MapView>
      <Suspense>{geoUIWanted && <WindowGeoUI />}</Suspense>
    </div>
  );
}

function Overlays({ scene, atStreetZoom }: { scene: Scene; atStreetZoom: boolean }) {
  const [drawing, setDrawing] = useState<Shape | null>(null);
  const failure = useThread(({ map }) => map.failure);
  const { nasa, entries, swiped } = scene;
  return (
    <>
      <LayerCard scene={scene} />
      <Toolbar scene={scene} drawing={drawing} onDraw={setDrawing} />
      {swiped && <ImageSwipe sides={swiped} />}
      <Suspense>{nasa?.compare && <NasaCompare scene={nasa} compare={nasa.compare} />}</Suspense>
      {!drawing && <FeaturePopup entries={entries} />}
      <div className="map-bottom">
        {failure && (
          <div className="card map-note">
            <Notice
              tone="danger"
              action={
                <Button small onClick={() => currentThread().map.refresh()}>
                  Try again
                </Button>
              }
            >
              The map is not in step with the server. {failure}
            </Notice>
          </div>
        )}
        <Suspense>{nasa && <NasaControls scene={nasa} />}</Suspense>
        <Suspense>
          {drawing && <Sketch key={drawing} shape={drawing} onEnd={() => setDrawing(null)} />}
        </Suspense>
        <Footer scene={scene} atStreetZoom={atStreetZoom} />
      </div>
    </>
  );
}

function WatchStreetView({ onChange }: { onChange: (view: Bbox | null) => void }) {
  const map = useMap();
  useEffect(() => {
    const report = () => onChange(map.getZoom() > COAST_GONE_ZOOM - 1 ? viewOf(map) : null);
    report();
    return map.on("moveend", report).unsubscribe;
  }, [map, onChange]);
  return null;
}
