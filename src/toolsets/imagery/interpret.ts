import sharp from "sharp";
import { readPrompt } from "../../base/package.ts";
import { Problem } from "../../base/problem.ts";
import { boxOf } from "../../geometry/boxes.ts";
import type { Picture, VisionModel } from "../../models/vision.ts";
import { groundSize } from "../../raster/frame.ts";
import type { ToolContext, ToolOutput } from "../../tools/tool.ts";
import type { ImageFacts, ImageView } from "../../wire/images.ts";
import type { Value } from "../../wire/values.ts";

/** Vision models shrink anything larger, and hosted ones refuse it. */
const MAX_SIDE_PIXELS = 1536;

const COLOURS: Record<ImageView, string> = {
  true_color: "True colour.",
  false_color: "False colour (near-infrared, red, green): living plants are red.",
  ndvi: "NDVI: brown is water or bare ground, cream is sparse plants, dark green is dense plants. Black is cloud or no data.",
};

/** `images` is one image, or two with the older first. */
export async function interpret(
  model: VisionModel,
  images: Value[],
  question: string | undefined,
  context: ToolContext,
): Promise<ToolOutput> {
  const names = images.map(({ name, image }) => (image?.date ? `${name} (${image.date})` : name));
  if (model.leavesMachine) {
    const question = `Send this conversation's pictures, starting with ${names.join(" and ")}, to ${model.label}? That model runs on another machine.`;
    context.consent(`pictures to ${model.label}`, question);
  }
  const prepared = await Promise.all(images.map((image) => prepare(image, context)));
  const isPair = images.length > 1;
  const prompt = [
    readPrompt("vision"),
    ...prepared.map(({ caption }, index) => `Image ${index + 1}: ${caption}`),
    ...(isPair ? [readPrompt("vision-pair")] : []),
    `Question: ${question?.trim() || (isPair ? "What changed?" : "What does this image show?")}`,
  ].join("\n\n");
  const pictures = prepared.map(({ picture }) => picture);
  const reading = await model.read({ prompt, images: pictures, signal: context.signal });

  const sent = model.leavesMachine ? ` The image${isPair ? "s" : ""} left this machine.` : "";
  return {
    message: `A model's reading of ${names.join(" and ")} by ${model.label}, not a measurement.${sent}\n\n${reading}`,
  };
}

async function prepare(
  value: Value,
  { thread }: ToolContext,
): Promise<{ picture: Picture; caption: string }> {
  const { data, info } = await sharp(await thread.values.file(value))
    .resize(MAX_SIDE_PIXELS, MAX_SIDE_PIXELS, { fit: "inside", withoutEnlargement: true })
    .flatten({ background: value.image?.corners ? "black" : "white" })
    .jpeg({ quality: 90 })
    .toBuffer({ resolveWithObject: true })
    .catch((cause) => {
      const detail = `${value.name} is not a readable image. Fetch or upload it again.`;
      throw new Problem("invalid_image", detail, { cause });
    });
  const caption = value.image?.corners
    ? describePlaced(value.image, info.width)
    : "A picture with no known place, scale or date.";
  return { picture: { bytes: data, mediaType: "image/jpeg" }, caption };
}

function describePlaced(facts: ImageFacts, widthSent: number): string {
  const { corners = [], date, view, details } = facts;
  const bbox = boxOf(corners);
  const [across, down] = groundSize(bbox);
  const detail = Math.max(across / widthSent, Number(details.resolution_m) || 0);
  const centre = [(bbox[1] + bbox[3]) / 2, (bbox[0] + bbox[2]) / 2].map((n) => n.toFixed(4));
  const percent = (share: unknown) => Math.round(Number(share) * 100);
  const [gaps, cloud] = [100 - percent(details.coverage), percent(details.cloud_cover)];
  return [
    `Seen from above with north up, centred on latitude ${centre[0]}, longitude ${centre[1]}.`,
    `It is ${Math.round(across)} m wide and ${Math.round(down)} m tall, at ${Number(detail.toPrecision(2))} m per pixel.`,
    date && `Captured ${date}.`,
    view && COLOURS[view],
    gaps > 0 && `${gaps}% of the area has no data.`,
    facts.mediaType === "image/png" && "Pure black parts are gaps in the data, not ground.",
    cloud > 0 && `Cloud or its shadow covers ${cloud}% of the area.`,
  ]
    .filter(Boolean)
    .join(" ");
}
