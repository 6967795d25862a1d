import { z } from "zod";
import { Problem } from "../../base/problem.ts";
import { timeSchema } from "../../geoui/time.ts";
import { nearestTimes, resolveTime } from "../../map/gibs-time.ts";
import type { Gibs } from "../../sources/gibs/index.ts";
import { Draft } from "../../state/drafts.ts";
import { defineTool, type Tool } from "../../tools/tool.ts";
import { GIBS_CREDIT, type GibsLayer, scalesOf } from "../../wire/gibs.ts";

const MAX_LAYERS = 6;

export function findLayersTool(gibs: Gibs): Tool {
  return defineTool({
    name: "find_nasa_layers",
    title: "Look for NASA imagery",
    looksUp: true,
    isScratch: () => true,
    description:
      "Find the ids of NASA satellite layers (smoke, fires, temperature, snow, vegetation, night lights, true colour and more).",
    input: z.object({
      words: z.string().min(1).max(200).describe("What to see, without the place"),
      date: timeSchema.optional().describe("YYYY-MM-DD, to learn which layers have that day"),
    }),
    stores: { nasa_layers: "table" },
    openWorld: true,
    async run({ words, date }, { signal, credit }) {
      const catalogue = await gibs.catalogue(signal);
      // With a date, layers that have it go first, so more are looked at than are listed.
      const entries = catalogue.search(words, date ? MAX_LAYERS * 2 : MAX_LAYERS, date);
      if (entries.length === 0) {
        throw new Problem("not_found", `No NASA layer matches "${words}".`, {
          fixHint: "Name the quantity, such as aerosol, fires, precipitation or sea ice.",
        });
      }
      const layers = await Promise.all(entries.map(({ id }) => gibs.describe(id, signal)));
      const isOutside = ({ time }: GibsLayer) =>
        Number(
          !!date && !!time && (date < time.start.slice(0, 10) || date.slice(0, 10) > time.end),
        );
      const best = layers.sort((a, b) => isOutside(a) - isOutside(b)).slice(0, MAX_LAYERS);
      const lines = best.map((layer) => lineFor(layer, date));
      credit({ name: "NASA GIBS: catalogue", credit: GIBS_CREDIT });
      const caveat =
        "NASA GIBS is out of reach: these are from a built-in list, with dates unchecked.";
      const next = "The best is first. None is on the map until you show it.";
      return {
        message: [...lines, ...(catalogue.complete ? [] : [caveat]), next].join("\n"),
        nasa_layers: Draft.records(
          best.map((layer) => rowFor(layer, date)),
          { title: "NASA layers", previewRows: 1 },
        ),
      };
    },
  });
}

/** What its line says, so that an answer can cite it. */
function rowFor(layer: GibsLayer, date: string | undefined): object {
  const { id, title, time, periods, colormaps } = layer;
  const [scale] = scalesOf(colormaps);
  const resolved = date && periods.length > 0 ? resolveTime(layer, date) : undefined;
  const gap = resolved?.available === false ? resolved : undefined;
  return {
    id,
    title,
    first_date: time?.start ?? null,
    last_date: time?.end ?? null,
    scale_from: scale?.minLabel ?? null,
    scale_to: scale?.maxLabel ?? null,
    units: scale?.units ?? null,
    nearest_before: gap?.before ?? null,
    nearest_after: gap?.after ?? null,
  };
}

function lineFor(layer: GibsLayer, date: string | undefined): string {
  const { id, title, time, dated } = layer;
  const resolved = date && layer.periods.length > 0 && resolveTime(layer, date);
  const facts = [
    title,
    layer.base && "base layer",
    !layer.incomplete && contentOf(layer),
    time && `${time.start} to ${time.end} (${time.period})`,
    !dated && "undated",
    resolved && !resolved.available && `NO image for ${date}, nearest ${nearestTimes(resolved)}`,
  ];
  return `${id}: ${facts.filter(Boolean).join("; ")}`;
}

function contentOf({ colormaps }: GibsLayer): string {
  const [scale] = scalesOf(colormaps);
  if (scale) return `values ${scale.minLabel} to ${scale.maxLabel} ${scale.units ?? ""}`.trim();
  return colormaps.length > 0 ? "classes" : "a picture, not measurable";
}
