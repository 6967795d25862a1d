import { dequal } from "dequal/lite";
import type { MapLibreMap } from "maplibre-gl";
import { useEffect } from "react";
import { pan } from "../../src/map/edits.ts";
import type { MapIntent } from "../../src/wire/map.ts";
import type { Bbox } from "../../src/wire/values.ts";
import { currentThread, useThread } from "../threads/current.ts";
import { frame, viewOf, WORLD } from "./render/camera.ts";
import { useMap } from "./render/map-view.tsx";
import type { MapState } from "./session.ts";

type Viewport = MapIntent["viewport"];

/** Pass as event data to a camera move that a control makes for the user, so that it is saved. */
export const BY_USER = { byUser: true };

/** Moves the camera to the document's viewport, and the user's own moves back into the document. */
export function FollowViewport() {
  const map = useMap();
  useEffect(() => {
    let shown: Viewport | undefined;
    let panFrom: Viewport | undefined;
    /** What is framed, until the user moves away. It is kept in view as the pane changes size. */
    let framed: Bbox | undefined;

    const go = (bbox: Bbox, animate: boolean) => {
      const exact = frame(map, bbox, { animate, covered: coveredOn(map) });
      framed = exact ? undefined : bbox;
    };
    const follow = ({ intent: { viewport }, loaded }: MapState, before?: MapState) => {
      if (!loaded || dequal(viewport, shown)) return;
      [shown, panFrom] = [viewport, undefined];
      if (viewport.crs === "EPSG:4326") go(viewport.bbox ?? WORLD, before?.loaded === true);
    };

    const subscriptions = [
      map.on("movestart", (event) => {
        if (event.originalEvent || "byUser" in event) [panFrom, framed] = [shown, undefined];
      }),
      map.on("moveend", () => {
        const from = panFrom;
        panFrom = undefined;
        // A polar viewport is kept as it is, for the sake of its Worldview link.
        if (from?.crs !== "EPSG:4326") return;
        const bbox = viewOf(map);
        shown = { bbox, crs: from.crs };
        currentThread().map.look(pan(from, bbox));
      }),
      map.on("resize", () => framed && go(framed, false)),
    ];
    follow(currentThread().state.map);
    const unsubscribe = useThread.subscribe(
      (now, before) => now.map !== before.map && follow(now.map, before.map),
    );
    return () => {
      unsubscribe();
      for (const subscription of subscriptions) subscription.unsubscribe();
    };
  }, [map]);
  return null;
}

/** The layer card's width, where the map is wide enough for it to lie open. */
const CARD_WIDTH = 270;
export const ROOMY_WIDTH = 760;

function coveredOn(map: MapLibreMap) {
  // A divider starts in the middle of the map, and should cut the images in half.
  if (currentThread().state.map.intent["plumbline:swipe"]) return {};
  const { clientWidth, clientHeight } = map.getContainer();
  return clientWidth >= ROOMY_WIDTH
    ? { left: CARD_WIDTH, right: 36, bottom: 16 }
    : { top: Math.min(30, clientHeight / 9), right: 28, left: 8 };
}
