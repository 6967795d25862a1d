import type { MapLibreMap } from "maplibre-gl";
import { currentThread } from "../threads/current.ts";
import { saveFile } from "../ui/save-file.ts";
import { creditsOf } from "./footer.tsx";
import { LEGEND_WIDTH, Pen } from "./picture-pen.ts";
import { swipedEntries } from "./scene.ts";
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

  const scale = document.querySelector<HTMLElement>(".map-scale > *");
  if (scale) pen.scale(scale.textContent, scale.offsetWidth, MARGIN, mapHeight - MARGIN);
  pen.moveTo(mapWidth + MARGIN, MARGIN);
  for (const entry of scene.drawn) pen.entry(entry);
  pen.moveTo(MARGIN, Math.max(pen.y, mapHeight + MARGIN / 2));
  const lines = [
    ...comparisons(scene),
    creditsOf(map, scene).join(" · "),
    scene.nasa?.acknowledgement,
  ];
  for (const line of lines) if (line) pen.note(line, width - 2 * MARGIN);
  saveFile(await pen.toPng(pen.y + MARGIN / 2), "map.png");
}

/** On the page, labels beside the divider say which side is which. */
function comparisons({ entries, nasa }: Scene): string[] {
  const images = swipedEntries(currentThread().state.map.intent, entries)?.map(
    ({ title, detail }) => `${title} ${detail}`.trim(),
  );
  const [a, b] = (nasa?.sides ?? []).map(({ entries, time }) => {
    const titles = entries.filter(({ sourceId }) => sourceId).map(({ title }) => title);
    return `${titles.join(", ")}, ${time}`;
  });
  const sentences = {
    swipe: `Left: ${a}. Right: ${b}.`,
    spy: `Outside the circle: ${a}. Inside: ${b}.`,
    opacity: `${a}, blended with ${nasa?.compare?.value}% of ${b}.`,
  };
  return [
    ...(images ? [`Left: ${images[0]}. Right: ${images[1]}.`] : []),
    ...(nasa?.compare ? [sentences[nasa.compare.mode]] : []),
  ];
}
