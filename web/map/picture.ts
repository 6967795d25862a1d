import type { MapLibreMap } from "maplibre-gl";
import { currentThread } from "../threads/current.ts";
import { saveFile } from "../ui/save-file.ts";
import { comparisonsOf, describeComparison } from "./comparisons.tsx";
import { creditsOf } from "./footer.tsx";
import { LEGEND_WIDTH, Pen } from "./picture-pen.ts";
import type { Scene } from "./use-scene.ts";

const MARGIN = 16;
/** Pixels in the picture for each on the page. */
const RATIO = 2;
/** How far a long legend may run on below the map. */
const OVERHANG = 1600;

/** Saves the view, with its scale, its legend beside it and its credits beneath it. */
export async function savePicture(map: MapLibreMap, scene: Scene): Promise<void> {
  if (!map.loaded()) await map.once("idle");
  const view = map.getCanvas();
  const { clientWidth: mapWidth, clientHeight: mapHeight } = view;
  const width = mapWidth + (scene.drawn.length > 0 ? LEGEND_WIDTH + 2 * MARGIN : 0);
  const pen = new Pen(width, mapHeight + OVERHANG, RATIO);

  // WebGL keeps a frame only until the end of the task that drew it.
  map.setPixelRatio(RATIO);
  map.redraw();
  pen.image(view, mapWidth, mapHeight);
  // @ts-expect-error MapLibre documents null, for following the screen again, but does not type it
  map.setPixelRatio(null);

  drawSides(pen, view);
  const scale = document.querySelector<HTMLElement>(".map-scale > *");
  if (scale) pen.scale(scale.textContent, scale.offsetWidth, MARGIN, mapHeight - MARGIN);
  pen.clearBeyond(mapWidth, mapHeight);
  pen.moveTo(mapWidth + MARGIN, MARGIN);
  for (const entry of scene.drawn) pen.entry(entry);
  pen.moveTo(MARGIN, Math.max(pen.y, mapHeight + MARGIN / 2));
  const lines = [
    ...comparisonsOf({ ...scene, intent: currentThread().state.map.intent }).map(
      describeComparison,
    ),
    creditsOf(map, scene).join(" · "),
    scene.nasa?.acknowledgement,
  ];
  for (const line of lines) if (line) pen.note(line, width - 2 * MARGIN);
  saveFile(await pen.toPng(pen.y + MARGIN / 2), "map.png");
}

/** The dividers and their labels, where they are on screen. */
function drawSides(pen: Pen, view: HTMLElement): void {
  const origin = view.getBoundingClientRect();
  for (const part of document.querySelectorAll(".map-divider-line, .map-lens, .map-side-label")) {
    const { x, y, width, height } = part.getBoundingClientRect();
    const box = new DOMRect(x - origin.x, y - origin.y, width, height);
    if (part.matches(".map-side-label")) pen.label(part.textContent, box);
    else pen.divider(box, part.matches(".map-lens"));
  }
}
