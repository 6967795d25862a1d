import { dequal } from "dequal/lite";
import type { MapLibreMap } from "maplibre-gl";
import { useEffect } from "react";
import { LAYERS, pan } from "../../src/map/edits.ts";
import type { MapIntent } from "../../src/wire/map.ts";
import type { Bbox } from "../../src/wire/values.ts";
import { currentThread, useThread } from "../threads/current.ts";
import { shapeOf } from "../values/shape.ts";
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
    let framedIn: string | undefined;
    const paneSize = () => `${map.getContainer().clientWidth} ${map.getContainer().clientHeight}`;

    const go = (bbox: Bbox, animate: boolean) => {
      const exact = frame(map, bbox, { animate, covered: coveredOn(map) });
      [framed, framedIn] = [exact ? undefined : bbox, paneSize()];
    };
    const follow = ({ intent, loaded }: MapState, before?: MapState) => {
      const { viewport } = intent;
      if (!loaded) return;
      if (dequal(viewport, shown)) {
        if (framed && before && isSplit(intent) !== isSplit(before.intent)) go(framed, true);
        return;
      }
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
      // Saving a picture changes the pixel ratio, which must not move the view.
      map.on("resize", () => framed && framedIn !== paneSize() && go(framed, false)),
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

/** Half of a point's name. */
const NAME_WIDTH = 28;

const isSplit = (intent: MapIntent) => Boolean(intent["plumbline:swipe"]);

function coveredOn(map: MapLibreMap) {
  const { intent } = currentThread().state.map;
  // A divider starts in the middle of the map, and should cut the images in half.
  if (isSplit(intent)) return {};
  const top = currentThread().value(intent[LAYERS].findLast(({ visible }) => visible)?.id);
  const names = top && shapeOf(top) === "points" ? NAME_WIDTH : 0;
  const { clientWidth, clientHeight } = map.getContainer();
  return clientWidth >= ROOMY_WIDTH
    ? { left: CARD_WIDTH + names, right: 36 + names, bottom: 16 + names / 2 }
    : { top: Math.min(30, clientHeight / 9), right: 28 + names / 2, left: 8 + names / 2 };
}
