import type { Command } from "commander";
import { z } from "zod";
import { messageOf } from "../base/problem.ts";
import { count } from "../base/text.ts";
import { healthSchema } from "../wire/health.ts";
import { modelListSchema, modelTrialSchema, type Readiness } from "../wire/models.ts";
import { type ClientOptions, clientCommand, type Server, succeed, withServer } from "./connect.ts";
import { print, printJson, remark } from "./terminal.ts";

interface Check {
  name: string;
  /** `missing` leaves the rest working; `failed` does not. */
  status: "ok" | "missing" | "failed";
  /** What is in use, or how to mend it. */
  detail: string;
}

const standingsSchema = z.object({
  toolsets: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      detail: z.string().optional(),
      tools: z.array(z.string()),
    }),
  ),
});

export function doctorCommand(): Command {
  return clientCommand("doctor", "a Plumbline server, in place of the one for DATA_DIR")
    .description("Say what works, and how to mend the rest")
    .option("--json", "machine-readable output")
    .action(async (options: ClientOptions) => {
      const checks = await withServer(options, examine).catch((error): Check[] => [
        { name: "Server", status: "failed", detail: messageOf(error) },
      ]);
      const ok = checks.every(({ status }) => status !== "failed");
      if (!ok) process.exitCode = 1;
      if (options.json) return printJson({ ok, checks });
      const longest = Math.max(...checks.map(({ name }) => name.length));
      for (const { name, status, detail } of checks)
        print(`${status.padEnd(8)} ${name.padEnd(longest)}  ${detail}`);
    });
}

async function examine(server: Server): Promise<Check[]> {
  const read = async <Reply>(schema: z.ZodType<Reply>, path: string, init?: RequestInit) =>
    schema.parse(await (await succeed(server, path, init)).json());
  const [health, { status: models }, { toolsets }] = await Promise.all([
    read(healthSchema, "/health"),
    read(modelListSchema, "/models"),
    read(standingsSchema, "/"),
  ]);
  if (models.chat.ready) remark(`Asking ${models.chat.model} to call a tool…`);
  const trial = models.chat.ready
    ? await read(modelTrialSchema, "/models/test", { method: "POST", body: "{}" })
    : undefined;

  const needed = (name: string, { ready, model, fault }: Readiness): Check => ({
    name,
    status: ready ? "ok" : "failed",
    detail: fault?.detail ?? model ?? "",
  });
  const optional = (name: string, available: boolean, detail = ""): Check => ({
    name,
    status: available ? "ok" : "missing",
    detail,
  });
  return [
    optional(
      "Database",
      true,
      health.database === "server" ? "A PostgreSQL server" : "Embedded, in DATA_DIR",
    ),
    needed("Model", models.chat),
    trial ? needed("Tool calling", trial) : optional("Tool calling", false, "Needs a model."),
    optional("Vision", models.vision.ready, models.vision.fault?.detail ?? models.vision.model),
    optional("Places", health.places.available, health.places.detail),
    optional("Spatial extension", health.spatial.available, health.spatial.detail),
    ...toolsets.map(({ name, status, detail, tools }) =>
      optional(`Toolset ${name}`, status === "ok", detail ?? count(tools.length, "tool")),
    ),
  ];
}
