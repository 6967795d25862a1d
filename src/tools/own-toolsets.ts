import { readFile } from "node:fs/promises";
import { register } from "node:module";
import { extname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { isRecord } from "../base/json.ts";
import { describeIssues, messageOf, Problem } from "../base/problem.ts";
import { valueKindSchema } from "../wire/values.ts";
import { BUILT_IN_VIEWS, isBuiltInView } from "../wire/views.ts";
import { RESERVED_NAMES, SERVER_SEPARATOR, TOOL_NAME, TOOLSET_NAME } from "./names.ts";
import { hideSecrets, isLoginHeader } from "./secrets.ts";
import type { ToolServices } from "./services.ts";
import type { Tool, ToolOutput, Toolset } from "./tool.ts";

const aFunction = z.custom((value) => typeof value === "function", "expected a function");

const toolShape = z.object({
  name: z
    .string()
    .regex(TOOL_NAME, "use up to 64 letters, digits, _ and -")
    .refine((name) => !name.includes(SERVER_SEPARATOR), `${SERVER_SEPARATOR} is reserved`),
  description: z.string().trim().min(1, "say what the tool does"),
  inputSchema: z.object({ type: z.literal("object") }, "make the tool with defineTool"),
  stores: z.record(z.string(), valueKindSchema).optional(),
  view: z.string().optional(),
  offered: z.enum(["always", "with_files", "on_demand"]).optional(),
  timeoutSeconds: z.number().positive().optional(),
  unavailable: aFunction.optional(),
  run: aFunction,
});

const toolsetShape = z.object(
  {
    name: z.string().regex(TOOLSET_NAME, "use up to 48 letters, digits, _ and -"),
    description: z.string(),
    tools: z.array(z.unknown()).min(1, "list at least one tool"),
    credentialHeaders: z
      .array(
        z
          .string()
          .regex(/^[\w-]+$/, "that is not a header's name")
          .refine((name) => !isLoginHeader(name), "that header is the caller's login"),
      )
      .optional(),
    views: z.record(z.string().regex(/^[\w-]+$/), aFunction).optional(),
  },
  "its default export must be {name, description, tools}",
);

/**
 * The toolsets that the config names. Each is a module's default export, or is made by it from the
 * services that our own toolsets take. The first fault stops start-up.
 */
export async function loadOwnToolsets(
  services: ToolServices,
  builtIn: readonly Toolset[],
): Promise<Toolset[]> {
  const { toolsets: paths, folder } = services.config.file;
  const own: Toolset[] = [];
  for (const path of paths) {
    try {
      const exported = await importDefault(resolve(folder, path));
      const toolset = typeof exported === "function" ? await exported(services) : exported;
      checkToolset(toolset, [...builtIn, ...own]);
      own.push({ ...toolset, tools: toolset.tools.map(guarded) });
    } catch (cause) {
      const detail = `The toolset ${path} cannot be used: ${messageOf(cause)}`;
      throw new Problem("invalid_toolset", detail, { cause });
    }
  }
  return own;
}

/** Throws at the first way in which a toolset breaks the contract, or clashes with `others`. */
export function checkToolset(given: unknown, others: readonly Toolset[]): asserts given is Toolset {
  const { data: toolset, error } = toolsetShape.safeParse(given);
  if (error) throw new Error(describeIssues(error));
  if ([...RESERVED_NAMES, ...others.map(({ name }) => name)].includes(toolset.name))
    throw new Error(`the name ${toolset.name} is taken.`);

  const taken = new Set(others.flatMap(({ tools }) => tools.map(({ name }) => name)));
  taken.add("ask_user").add("load_tools").add("show_result").add("read_reference");
  for (const [index, declared] of toolset.tools.entries()) {
    const label = (isRecord(declared) && declared.name) || `number ${index + 1}`;
    const fault = (what: string) => new Error(`tool ${label}: ${what}.`);
    const { data: tool, error } = toolShape.safeParse(declared);
    if (error) throw fault(describeIssues(error));
    if (taken.has(tool.name)) throw fault("another tool has that name");
    if (tool.view && !toolset.views?.[tool.view] && !isBuiltInView(tool.view))
      throw fault(`its view ${tool.view} is not in views, nor one of ${BUILT_IN_VIEWS.join(", ")}`);
    taken.add(tool.name);
  }
}

async function importDefault(path: string): Promise<unknown> {
  if (/["']plumbline["']/.test(await readFile(path, "utf8"))) resolveOurselves();
  return (await import(pathToFileURL(path).href)).default;
}

/**
 * Makes `plumbline` mean this very copy, wherever the module lies: it may have no `node_modules`,
 * and a second copy's Draft and Problem would not be recognised.
 */
function resolveOurselves(): void {
  const entry = JSON.stringify(new URL(`../index${extname(import.meta.url)}`, import.meta.url));
  const hook = `export const resolve = (name, context, next) => next(name === "plumbline" ? ${entry} : name, context)`;
  register(`data:text/javascript,${encodeURIComponent(hook)}`);
}

/** Checks what a tool returns, and keeps the caller's credentials out of what it says. */
function guarded(tool: Tool): Tool {
  return {
    ...tool,
    async run(input, context): Promise<ToolOutput> {
      const hide = (text: string) => hideSecrets(text, Object.values(context.credentials));
      try {
        const output = await tool.run(input, context);
        if (isRecord(output) && "message" in output && typeof output.message === "string")
          return { ...output, message: hide(output.message) };
        if (!isRecord(output) || typeof output.error !== "string")
          throw new Error("it returned neither {message} nor {error, detail}");
        return { ...output, error: output.error, detail: hide(String(output.detail)) };
      } catch (error) {
        const said = hide(messageOf(error));
        if (said === messageOf(error)) throw error;
        throw new Problem(error instanceof Problem ? error.kind : "tool_failed", said);
      }
    },
  };
}
