import type { Corners } from "../../../src/wire/images.ts";
import type { Fragment } from "./layer.ts";

export interface ImageLayer {
  id: string;
  url: string;
  corners: Corners;
  opacity?: number;
}

export const imageSourceIdOf = (layerId: string) => `image:${layerId}`;

export function imageFragment({ id, url, corners, opacity = 1 }: ImageLayer): Fragment {
  const source = imageSourceIdOf(id);
  return {
    sources: { [source]: { type: "image", url, coordinates: corners } },
    layers: [
      {
        id: source,
        type: "raster",
        source,
        paint: { "raster-opacity": opacity, "raster-fade-duration": 0 },
      },
    ],
  };
}
