import sharp from "sharp";
import { z } from "zod";
import { parseJson } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { count, cut } from "../../base/text.ts";
import { request } from "../../outbound/request.ts";
import { Draft } from "../../state/drafts.ts";
import { hideSecrets } from "../../tools/secrets.ts";
import type { ToolContext, ToolOutput } from "../../tools/tool.ts";

interface Service {
  url?: string;
  key?: string;
}

interface Order {
  model: string;
  prompt: string;
  asset_name?: string;
}

/** The models draw nothing smaller. */
const MIN_PIXELS = 655_360;
const MAX_PIXELS = 8_294_400;
const MAX_EDGE_PIXELS = 3840;

const openAiReply = z.object({ data: z.array(z.object({ b64_json: z.string() })) });

const openRouterReply = z.object({
  choices: z.array(
    z.object({
      message: z.object({
        content: z.string().nullish(),
        images: z.array(z.object({ image_url: z.object({ url: z.string() }) })).nullish(),
      }),
    }),
  ),
});

const refusal = z.object({ error: z.object({ message: z.string() }) });

export async function withOpenAi(
  service: Service,
  order: Order & { size: string; n: number; quality?: string },
  { signal }: ToolContext,
): Promise<ToolOutput> {
  const { model, prompt, n, quality } = order;
  const { drawn, width } = planSize(order.size);
  const body = { model, prompt, n, quality, size: drawn };
  const reply = await post(service, "/images/generations", body, signal);
  const images = openAiReply.safeParse(reply).data?.data.map((image) => image.b64_json) ?? [];
  return toOutput(images, order, { width });
}

export async function withOpenRouter(
  service: Service,
  order: Order & { aspectRatio?: string },
  { signal }: ToolContext,
): Promise<ToolOutput> {
  const body = {
    model: order.model,
    messages: [{ role: "user", content: order.prompt }],
    modalities: ["image", "text"],
    image_config: order.aspectRatio && { aspect_ratio: order.aspectRatio },
  };
  const reply = await post(service, "/chat/completions", body, signal);
  const message = openRouterReply.safeParse(reply).data?.choices[0]?.message;
  const images = message?.images?.map(({ image_url }) => image_url.url.replace(/^data:[^,]*,/, ""));
  return toOutput(images ?? [], order, { said: message?.content });
}

/** A size too small to be drawn, such as 256x256, is drawn larger and shrunk to `width`. */
function planSize(size: string): { drawn: string; width?: number } {
  if (size.toLowerCase() === "auto") return { drawn: "auto" };
  const [width = 0, height = 0] =
    size
      .match(/^\s*(\d+)\s*[x×]\s*(\d+)\s*$/i)
      ?.slice(1)
      .map(Number) ?? [];
  const [short, long] = [Math.min(width, height), Math.max(width, height)];
  const isSound = short > 0 && width % 16 === 0 && height % 16 === 0 && long <= 3 * short;
  if (!isSound || long > MAX_EDGE_PIXELS || width * height > MAX_PIXELS) {
    throw new Problem(
      "invalid_arguments",
      `size takes edges that are multiples of 16, up to ${MAX_EDGE_PIXELS}, within 3:1 and 8.2 megapixels, such as 1536x1024.`,
    );
  }
  const scale = Math.ceil(Math.sqrt(MIN_PIXELS / (width * height)));
  return { drawn: `${width * scale}x${height * scale}`, width: scale > 1 ? width : undefined };
}

async function post(
  { url, key = "" }: Service,
  path: string,
  body: { model: string },
  signal: AbortSignal,
) {
  const reply = await request(url + path, {
    method: "POST",
    headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
    body: JSON.stringify(body),
    signal,
    timeoutMs: 280_000,
    // Each attempt may be charged for.
    retries: 0,
  });
  const content = parseJson(reply.body.toString());
  const said = refusal.safeParse(content).data?.error.message;
  if (reply.ok && !said) return content;
  if (reply.status === 401)
    throw new Problem("unauthorized", "The image service refused the API key.");
  const isRetired = /model.*(not exist|not found|not a valid)/i.test(said ?? "");
  throw new Problem(
    isRetired ? "model_not_found" : "generation_failed",
    `${body.model} answered ${reply.status}: ${cut(hideSecrets(said ?? "no reason", [key]), 400)}`,
    {
      fixHint: isRetired
        ? "Set IMAGE_MODEL_FAST, _FINE or _NANO_BANANA to a current model."
        : undefined,
    },
  );
}

async function toOutput(
  images: string[],
  { model, prompt, asset_name: name }: Order,
  { width, said }: { width?: number; said?: string | null },
): Promise<ToolOutput> {
  if (images.length === 0)
    throw new Problem("empty_response", `${model} sent no image. ${cut(said ?? "", 400)}`.trim());
  const drafts = images.map(async (base64, index) => {
    const picture = sharp(Buffer.from(base64, "base64")).resize(width).png();
    const { data, info } = await picture.toBuffer({ resolveWithObject: true });
    const facts = {
      mediaType: "image/png" as const,
      width: info.width,
      height: info.height,
      credit: `Generated by ${model}`,
      details: { status: "COMPLETE", prompt, model },
    };
    const draft = Draft.image(data, facts, { name, title: cut(prompt, 80) });
    return [index ? `image_${index + 1}` : "image", draft];
  });
  return {
    message: `${model} made ${count(images.length, "image")}.`,
    ...Object.fromEntries(await Promise.all(drafts)),
  };
}
