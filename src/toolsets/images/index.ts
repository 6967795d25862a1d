import { z } from "zod";
import { Problem } from "../../base/problem.ts";
import type { ToolServices } from "../../tools/services.ts";
import { defineTool, type Toolset } from "../../tools/tool.ts";

const prompt = z.string().trim().min(1).max(32_000);
const size = z.string().default("1024x1024").describe("WIDTHxHEIGHT, or auto");
const n = z.number().int().min(1).max(10).default(1);
const asset_name = z.string().max(100).optional().describe("A name to store it under");

const QUALITIES = { standard: "medium", hd: "high", low: "low", medium: "medium", high: "high" };

const generating = () => import("./generate.ts");

export function imagesToolset({ config }: Pick<ToolServices, "config">): Toolset {
  const common = (...settings: (keyof typeof config)[]) => ({
    stores: { image: "image" as const },
    view: "image",
    offered: "on_demand" as const,
    openWorld: true,
    usesModel: true,
    timeoutSeconds: 300,
    unavailable() {
      const unset = settings.filter((name) => !config[name]).join(" and ");
      return unset && new Problem("not_configured", `To generate images, set ${unset}.`);
    },
  });
  const openAi = { url: config.OPENAI_BASE_URL, key: config.OPENAI_API_KEY };
  const openRouter = { url: config.OPENROUTER_BASE_URL, key: config.OPENROUTER_API_KEY };

  return {
    name: "images",
    description: "Generates illustrations. They are not pictures of real places.",
    tools: [
      defineTool({
        ...common("OPENAI_API_KEY", "OPENAI_BASE_URL"),
        name: "generate_image_gpt_image_1",
        description: "Generate an illustration quickly, with OpenAI. Not for real imagery.",
        input: z.object({ prompt, size, n, asset_name }),
        run: async (input, context) =>
          (await generating()).withOpenAi(
            openAi,
            { ...input, model: config.IMAGE_MODEL_FAST },
            context,
          ),
      }),
      defineTool({
        ...common("OPENAI_API_KEY", "OPENAI_BASE_URL"),
        name: "generate_image_dall_e_3",
        description: "Generate a fine illustration, with OpenAI. Not for real imagery.",
        input: z.object({
          prompt,
          size,
          quality: z.enum(["standard", "hd", "low", "medium", "high"]).default("standard"),
          n,
          asset_name,
        }),
        async run(input, context) {
          const order = {
            ...input,
            quality: QUALITIES[input.quality],
            model: config.IMAGE_MODEL_FINE,
          };
          return (await generating()).withOpenAi(openAi, order, context);
        },
      }),
      defineTool({
        ...common("OPENROUTER_API_KEY", "OPENROUTER_BASE_URL"),
        name: "generate_image_nano_banana",
        description: "Generate an illustration with Gemini. Not for real imagery.",
        input: z.object({
          prompt,
          asset_name,
          model_config: z
            .looseObject({ aspect_ratio: z.string().optional().describe("Such as 16:9") })
            .optional(),
        }),
        async run({ model_config, ...input }, context) {
          const aspectRatio = model_config?.aspect_ratio;
          const order = { ...input, aspectRatio, model: config.IMAGE_MODEL_NANO_BANANA };
          return (await generating()).withOpenRouter(openRouter, order, context);
        },
      }),
    ],
  };
}
