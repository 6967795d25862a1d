import { dequal } from "dequal";
import { Problem } from "../../base/problem.ts";
import { readFields } from "../../geoui/extension.ts";
import { GEOGRAPHIC, type GeoIntent, type LayerRef } from "../../geoui/intent.ts";
import { allLayers, extensions } from "../../geoui/standard.ts";
import { shownInstant } from "../../geoui/time.ts";
import { PALETTES, paletteOf, restyle } from "../../map/gibs-colors.ts";
import { nearestTimes, resolveTime, yesterday } from "../../map/gibs-time.ts";
import { shownTimes } from "../../map/intent.ts";
import { type GibsLayer, scalesOf } from "../../wire/gibs.ts";

/** By id. A layer that came from a link may be missing. */
export type Described = Map<string, GibsLayer>;

/** Something to be said about a map. One with a `kind` is reason enough not to draw it. */
export interface Finding {
  text: string;
  kind?: "no_data" | "unsupported_value";
}

/** The latest date, up to yesterday, that the visible layers have reached; none if undated. */
export function defaultDate(intent: GeoIntent, described: Described): string | undefined {
  const latest = allLayers(intent).flatMap(({ id, visible }) => {
    const layer = described.get(id);
    if (!visible || !layer?.dated) return [];
    const resolved = resolveTime(layer, yesterday());
    return (resolved.available ? undefined : resolved.before) ?? yesterday();
  });
  return latest.sort()[0];
}

/** What our map will not show as the intent asks, and why. */
export function review(intent: GeoIntent, described: Described): Finding[] {
  const times = shownTimes(intent);
  const compare = readFields(extensions.compare, intent);
  const sides = [{ layers: intent.layers, time: times.a }];
  if (compare) sides.push({ layers: compare.layers, time: times.b });
  const findings = sides.flatMap(({ layers, time }) => {
    const visible = layers.filter((layer) => layer.visible);
    return [
      ...reviewDates(visible, time, described),
      ...visible.flatMap((layer, index) => reviewLayer(layer, visible.slice(0, index), described)),
    ];
  });
  for (const ref of intent.layers) {
    const twin = compare?.layers.find(({ id }) => id === ref.id);
    const [a, b] = [ref, twin ?? ref].map((one) => readFields(extensions.rasterStyling, one));
    if (dequal(a, b)) continue;
    findings.push({
      text: `${ref.id} has another colour scale on each side, so the two cannot be compared. Style both alike.`,
    });
  }
  if (intent.viewport.crs !== GEOGRAPHIC) {
    findings.push({ text: "This map cannot draw a polar view; the Worldview link shows it." });
  }
  if (intent.time?.start) {
    findings.push({ text: `The map shows the range's last date, ${shownInstant(intent.time)}.` });
  }
  return findings;
}

/** Refuses for a fault that the change brings in. One that the map already had is only said. */
export function refuseNewFaults(findings: Finding[], existing: Finding[]): void {
  const faults = findings.filter(
    ({ kind, text }) => kind && !existing.some((old) => old.text === text),
  );
  const kind = faults[0]?.kind;
  if (!kind) return;
  const sentences = new Set(faults.map(({ text }) => text));
  throw new Problem(kind, `${[...sentences].join(" ")} The map was left as it was.`);
}

function reviewDates(layers: LayerRef[], time: string, described: Described): Finding[] {
  const dated = layers
    .flatMap(({ id }) => described.get(id) ?? [])
    .filter((layer) => layer.dated)
    .map((layer) => ({ id: layer.id, resolved: resolveTime(layer, time) }));
  const isBlank = dated.every(({ resolved }) => !resolved.available);
  return dated.flatMap(({ id, resolved }): Finding[] => {
    if (resolved.available) {
      const isOtherDay = resolved.time?.slice(0, 10) !== time.slice(0, 10);
      return isOtherDay ? [{ text: `${id} shows its image of ${resolved.time}.` }] : [];
    }
    const text = `${id} has no image for ${time} (nearest: ${nearestTimes(resolved)}); a blank there is not evidence of nothing.`;
    return [{ text, kind: isBlank ? "no_data" : undefined }];
  });
}

function reviewLayer(ref: LayerRef, beneath: LayerRef[], described: Described): Finding[] {
  const { id } = ref;
  const layer = described.get(id);
  if (!layer) return [{ text: `${id} is not in the GIBS catalogue; only the link may show it.` }];
  if (layer.unavailable) return [{ text: `${id} is not drawn here. ${layer.unavailable}` }];
  const covered = beneath.find((lower) => described.get(lower.id)?.base === false);
  const covers = layer.base && (ref.opacity ?? 1) === 1 && covered;
  return [
    ...(layer.incomplete ? [{ text: `${id} could not be checked. ${layer.incomplete}` }] : []),
    ...(covers ? [{ text: `${id} is opaque and hides ${covered.id}; list it first.` }] : []),
    ...reviewStyling(ref, layer),
  ];
}

function reviewStyling(ref: LayerRef, { id, colormaps, incomplete }: GibsLayer): Finding[] {
  const styling = readFields(extensions.rasterStyling, ref);
  if (!styling) return [];
  const fault = (text: string): Finding[] => [{ text, kind: "unsupported_value" }];
  const { palettes, style, min, max } = styling;
  const unknown = palettes?.find((palette) => palette && !paletteOf(palette));
  if (unknown) {
    return fault(
      `There is no palette "${unknown}". There are: ${Object.keys(PALETTES).join(", ")}.`,
    );
  }
  if (min != null && max != null && min > max) return fault(`${id}: min is above max.`);
  const [scale] = scalesOf(colormaps);
  if (!scale && !incomplete && (palettes?.some(Boolean) || (min ?? max) != null)) {
    return fault(`${id} has no scale of values, so it cannot be recoloured or limited.`);
  }
  if (scale && scalesOf(restyle(colormaps, styling).colormaps)[0]?.bins.length === 0) {
    const range = `${scale.minLabel} to ${scale.maxLabel} ${scale.units ?? ""}`.trim();
    return fault(`Those limits hide all of ${id}, whose scale runs from ${range}.`);
  }
  return style ? [{ text: `${id}: the style "${style}" shows only in Worldview.` }] : [];
}
