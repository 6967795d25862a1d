import { withFields } from "../extension.ts";
import type { LayerRef } from "../intent.ts";
import { extensions } from "../standard.ts";
import { isBaseLayer } from "./layers.ts";
import { currentId } from "./retired.ts";

/** A number, where `Number` would also take an empty text for 0. */
export function readNumber(text: string | null | undefined): number | undefined {
  const value = text?.trim() ? Number(text) : Number.NaN;
  return Number.isFinite(value) ? value + 0 : undefined;
}

/** `Id(modifier,modifier),Id`, as an intent's layers. */
export function readLayers(list: string, notes: Set<string>): LayerRef[] {
  const entries = [...list.matchAll(/([^,()]+)(?:\(([^()]*)\)?)?/g)];
  const named = entries.filter(([, id]) => id?.trim());
  return stack(named.map(([, id = "", modifiers = ""]) => readLayer(id.trim(), modifiers, notes)));
}

/** `products=baselayers,A~overlays,B,!C` with `palettes=B,red_1~C,blue_1`, from before 2015. */
export function readProducts(products: string, palettes: string, notes: Set<string>): LayerRef[] {
  const chosen = new Map(
    palettes.split("~").map((pair) => [pair.split(",")[0], pair.split(",")[1]]),
  );
  const layers = products
    .split(/[~,.()\s]/)
    .filter((word) => !["", "!", "baselayers", "overlays"].includes(word))
    .map((word) => {
      const id = word.replace(/^!/, "");
      const palette = chosen.get(id);
      return readLayer(
        id,
        [word !== id && "hidden", palette && `palette=${palette}`].filter(Boolean).join(),
        notes,
      );
    });
  return stack(layers);
}

/** A link lists each group from the top down, and overlays cover base layers wherever they stand. */
function stack(listed: LayerRef[]): LayerRef[] {
  const firstOfEach = new Map(listed.toReversed().map((layer) => [layer.id, layer]));
  const upwards = listed.filter((layer) => firstOfEach.get(layer.id) === layer).reverse();
  return [
    ...upwards.filter(({ id }) => isBaseLayer(id)),
    ...upwards.filter(({ id }) => !isBaseLayer(id)),
  ];
}

const CARRIED = new Set(["hidden", "opacity", "palette", "min", "max", "squash", "style"]);

function readLayer(listedId: string, text: string, notes: Set<string>): LayerRef {
  const id = currentId(listedId);
  const modifiers = new Map<string, string>();
  for (const modifier of text.split(",")) {
    // Older links give a limit as a bin's two edges, `min=14.4,14.55`: the second stands alone.
    if (!modifier || readNumber(modifier) !== undefined) continue;
    const [name = "", ...value] = modifier.split("=");
    modifiers.set(name, value.join("="));
    if (!CARRIED.has(name) && /[^;]/.test(value.join())) {
      notes.add(`${id}: "${name}" has no place in an intent and was left out.`);
    }
  }

  const slots = (name: string) => modifiers.get(name)?.split(";") ?? [];
  const limit = (name: string) => {
    const values = slots(name).map(readNumber);
    if (values.slice(1).some((value) => value !== undefined)) {
      notes.add(`${id}: an intent holds one ${name}, not one for each colormap.`);
    }
    return values.find((value) => value !== undefined);
  };
  const styling = {
    palettes: slots("palette").some(Boolean) ? slots("palette") : undefined,
    style: modifiers.get("style") || undefined,
    min: limit("min"),
    max: limit("max"),
  };
  const squash = modifiers.get("squash") === "" || slots("squash").includes("true");
  const isStyled = squash || Object.values(styling).some((value) => value !== undefined);
  const opacity = modifiers.has("opacity") ? (readNumber(modifiers.get("opacity")) ?? 0) : 1;
  const layer = {
    id,
    visible: !modifiers.has("hidden"),
    ...(opacity < 1 && { opacity: Math.max(opacity, 0) }),
  };
  return withFields(extensions.rasterStyling, layer, isStyled ? { ...styling, squash } : null);
}
