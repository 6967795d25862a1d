import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { describeIssues, messageOf, Problem } from "../base/problem.ts";
import { readingSchema } from "../wire/reading.ts";
import { providerModel } from "./settings.ts";

const timeout = z.number().positive().default(60);
const strings = z.record(z.string(), z.string());

const mcpServer = z.union(
  [
    z.object({
      command: z.string(),
      args: z.array(z.string()).default([]),
      env: strings.default({}),
      timeout,
    }),
    z.object({ url: z.string(), headers: strings.default({}), timeout }),
  ],
  { error: "give {command, args?, env?, timeout?} or {url, headers?, timeout?}" },
);

const mcpServers = z.record(z.string(), mcpServer).default({});

const agent = z.strictObject({
  description: z.string(),
  prompt: z.string().optional(),
  skill: z.string().optional(),
  model: providerModel.optional(),
  toolsets: z.array(z.string()).optional(),
  mcpServers,
  disabled: z.boolean().default(false),
});

const about = {
  description: z.string().optional(),
  licence: z.string().optional(),
  release: z.string().optional(),
};

const fileSource = z.strictObject({
  path: z.string(),
  reading: readingSchema.strict().optional(),
  ...about,
});

const postgisSource = z.strictObject({
  postgres: z.string(),
  table: z.string(),
  geometry: z.string().optional(),
  srid: z.number().int().positive().optional(),
  ...about,
});

const source = z.preprocess(
  (value) => (typeof value === "string" ? { path: value } : value),
  z.union([fileSource, postgisSource], {
    error:
      "give {path, reading?} or {postgres, table, geometry?, srid?}, and description?, licence?, release?",
  }),
);

const fileSchema = z.strictObject({
  $schema: z.string().optional(),
  agents: z.record(z.string().regex(/^[\w-]{1,48}$/), agent).default({}),
  mcpServers,
  sources: z.record(z.string().regex(/^[a-z_]\w*$/i), source).default({}),
  toolsets: z.array(z.string()).default([]),
});

export type McpServerConfig = z.output<typeof mcpServer>;
export type FileSourceConfig = z.output<typeof fileSource>;
export type PostgisSourceConfig = z.output<typeof postgisSource>;
export type AgentConfig = z.output<typeof agent>;

export interface ConfigFile extends z.output<typeof fileSchema> {
  /** Paths in the file are relative to this. */
  folder: string;
}

/** Reads the named file, or else `plumbline.json` if there is one. */
export function readConfigFile(named: string | undefined, workingFolder: string): ConfigFile {
  const path = resolve(workingFolder, named ?? "plumbline.json");
  try {
    const content = named || existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
    return { ...fileSchema.parse(content), folder: dirname(path) };
  } catch (error) {
    const fault = error instanceof z.ZodError ? describeIssues(error) : messageOf(error);
    throw new Problem("invalid_setting", `CONFIG_FILE ${path} cannot be used: ${fault}`);
  }
}
