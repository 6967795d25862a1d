import { z } from "zod";

/** A model picked in the page. It travels with each run and is never stored. */
export const modelChoiceSchema = z.object({
  /** `provider:model`. */
  model: z.string().max(200),
  apiKey: z.string().max(1000).optional(),
  baseUrl: z.url({ protocol: /^https?$/ }).optional(),
});

export type ModelChoice = z.output<typeof modelChoiceSchema>;

/** Why something does not work: a kind, and sentences that give cause and cure. */
const faultSchema = z.object({ error: z.string(), detail: z.string() });

const readinessSchema = z.object({
  ready: z.boolean(),
  /** `provider:model`, when one was found. */
  model: z.string().optional(),
  fault: faultSchema.optional(),
});

/** What a run with no choice would use. A hosted provider is not called to find out. */
export const modelStatusSchema = z.object({ chat: readinessSchema, vision: readinessSchema });

export type Readiness = z.output<typeof readinessSchema>;
export type ModelStatus = z.output<typeof modelStatusSchema>;

const providerSchema = z.object({
  /** What goes before the colon in `provider:model`. */
  id: z.string(),
  name: z.string(),
  /** The default first. */
  suggested: z.array(z.string()),
  /** The variable that holds the key on the server, and where to get one. */
  keyVariable: z.string(),
  keysUrl: z.string(),
  /** Whether a choice may leave its key out. */
  hasServerKey: z.boolean(),
});

const installedModelSchema = z.object({
  name: z.string(),
  bytes: z.number(),
  tools: z.boolean(),
  vision: z.boolean(),
  /** Runs at ollama.com. */
  cloud: z.boolean(),
});

export type InstalledModel = z.output<typeof installedModelSchema>;

/** `GET /models`. */
export const modelListSchema = z.object({
  status: modelStatusSchema,
  /** The hosted providers. */
  providers: z.array(providerSchema),
  ollama: z.object({
    running: z.boolean(),
    fault: faultSchema.optional(),
    models: z.array(installedModelSchema),
    /** Models worth pulling, the default first. All have tools and vision. */
    suggested: z.array(z.object({ name: z.string(), bytes: z.number() })),
  }),
  /** Both are false on a server with logins. */
  canPull: z.boolean(),
  canSetBaseUrl: z.boolean(),
});

export type ModelList = z.output<typeof modelListSchema>;

/** The body of `POST /models/pull`: a name in Ollama's library. */
export const pullRequestSchema = z.object({
  name: z
    .string()
    .max(200)
    .regex(/^(\w[\w-]*\/)?\w[\w.-]*(:\w[\w.-]*)?$/, { error: "a model's name, like qwen3.5:9b" }),
});

/** One line of its reply, which is JSON Lines and ends with `done` or `failed`. */
export const pullEventSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("progress"),
    status: z.string(),
    /** Over all of the model's layers seen so far. */
    completedBytes: z.number(),
    totalBytes: z.number(),
  }),
  z.object({ type: z.literal("done"), model: z.string() }),
  z.object({ type: z.literal("failed"), fault: faultSchema }),
]);

export type PullEvent = z.output<typeof pullEventSchema>;

/** The reply of `POST /models/test`, whose body is a ModelChoice, or `{}` for the server's model. */
export const modelTrialSchema = readinessSchema.extend({ milliseconds: z.number() });

export type ModelTrial = z.output<typeof modelTrialSchema>;
