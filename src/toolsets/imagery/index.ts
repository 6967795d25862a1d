import { z } from "zod";
import { createSigner } from "../../sources/stac/signer.ts";
import { olderFirst } from "../../state/swipe.ts";
import type { ToolServices } from "../../tools/services.ts";
import { defineTool, handle, type Toolset } from "../../tools/tool.ts";
import { imageViewSchema } from "../../wire/images.ts";
import { NAIP, SENTINEL } from "./programmes.ts";
import { swipeImages } from "./swipe.ts";

const fetcher = {
  input: z.object({
    start_date: z.string().describe("YYYY-MM-DD, or a year."),
    end_date: z.string(),
    area: handle(["layer"], "The area or place."),
    view: imageViewSchema.default("true_color").describe("ndvi adds statistics per feature."),
    size: z.int().min(64).max(4096).default(1024).describe("Pixels across."),
  }),
  view: "image",
  openWorld: true,
  timeoutSeconds: 300,
};

const needs = (settings: string) =>
  `Imagery is turned off by OFFLINE. Unset it, or set ${settings}.`;

/** Raster code is loaded by the first call that needs it. */
export function imageryToolset({ config, models }: ToolServices): Toolset {
  const {
    NAIP_STAC_URL: naipUrl = "",
    NAIP_SAS_URL: sasUrl,
    SENTINEL_STAC_URL: sentinelUrl = "",
  } = config;
  const signer = createSigner(`${sasUrl}/token/naip`);

  const fetchNaip = defineTool({
    ...fetcher,
    name: "fetch_naip_image",
    title: "Fetch an aerial photo",
    description:
      "Put an aerial photo of an area on the map (US only, 0.3-1 m, every 2-3 years since 2010). Gives the newest year in the dates. To compare years, call once for each with the same area: the map then swipes between them.",
    stores: { naip_image: "image", ndvi: "table" },
    unavailable: () => (naipUrl && sasUrl ? undefined : needs("NAIP_STAC_URL and NAIP_SAS_URL")),
    async run(input, context) {
      const { fetchImage } = await import("./fetch-image.ts");
      const { captureNaip } = await import("../../sources/stac/naip.ts");
      return fetchImage(NAIP, (asked) => captureNaip(naipUrl, signer, asked), input, context);
    },
  });

  const fetchSentinel = defineTool({
    ...fetcher,
    name: "fetch_sentinel_image",
    title: "Fetch a satellite image",
    description:
      "Put a Sentinel-2 satellite image of an area on the map (worldwide, 10 m, since 2017). Gives the clearest day in the dates, so allow a month or more. To compare, call once for each period with the same area.",
    stores: { sentinel_image: "image", ndvi: "table" },
    unavailable: () => (sentinelUrl ? undefined : needs("SENTINEL_STAC_URL")),
    async run(input, context) {
      const { fetchImage } = await import("./fetch-image.ts");
      const { captureSentinel } = await import("../../sources/stac/sentinel.ts");
      return fetchImage(SENTINEL, (asked) => captureSentinel(sentinelUrl, asked), input, context);
    },
  });

  const interpretImage = defineTool({
    name: "interpret_image",
    title: "Look at the picture",
    description:
      "Have a vision model look at a stored image, or at two to say what changed. You cannot see images yourself. The answer is a reading, not a measurement.",
    input: z.object({
      image: handle(["image"], "The image."),
      question: z.string().max(4000).optional().describe("Default: describe it."),
      compare_with: handle(["image"], "An earlier image of the same place.").optional(),
    }),
    usesModel: true,
    asksConsent: true,
    openWorld: true,
    timeoutSeconds: 2 * config.MODEL_TIMEOUT_SECONDS,
    unavailable: (choice) => models.whyNoVision(choice),
    async run({ image, question, compare_with: other }, context) {
      const { interpret } = await import("./interpret.ts");
      const images = other && other.name !== image.name ? olderFirst(other, image) : [image];
      return interpret(await models.vision(context.modelChoice), images, question, context);
    },
  });

  return {
    name: "naip-imagery",
    description: "Aerial and satellite images on the map, NDVI, and a vision model to read them.",
    tools: [fetchNaip, fetchSentinel, swipeImages, interpretImage],
  };
}
