import { z } from "zod";
import { Problem } from "../../../base/problem.ts";
import { needsSpatial } from "../../../duckdb/extensions.ts";
import { MARGIN_SIGNATURES } from "../../../duckdb/statistics-macros.ts";
import { CachedFiles } from "../../../sources/cached-files.ts";
import { acs } from "../../../sources/statistics/census/index.ts";
import { eurostat } from "../../../sources/statistics/eurostat/index.ts";
import {
  type Asked,
  LEVELS,
  type Level,
  type Publisher,
} from "../../../sources/statistics/publisher.ts";
import { worldBank } from "../../../sources/statistics/world-bank.ts";
import type { ToolServices } from "../../../tools/services.ts";
import { defineTool, handleOrText, type Tool } from "../../../tools/tool.ts";
import { listIndicators } from "./fetch/listing.ts";
import { present } from "./fetch/present.ts";

const PUBLISHERS = { acs, world_bank: worldBank, eurostat };
const MAX_INDICATORS = 50;
/** Of the progress shown, the figures take this much, and their boundaries the rest. */
const FIGURES_PERCENT = 70;

export function fetchStatisticsTool({ config, engine, gazetteer }: ToolServices): Tool {
  const cache = new CachedFiles();
  const settings = Object.values(PUBLISHERS).map(({ setting }) => setting);
  return defineTool({
    name: "fetch_statistics",
    title: "Fetch official figures",
    method: "Fetched {indicators} from {source}",
    description: `Official figures on their own boundaries: acs (US census B and C tables: income, housing, age; country down to block_group), world_bank (country), eurostat (country, nuts1-3). Words in place of codes list the indicators that fit. In SQL, margins of error combine by ${MARGIN_SIGNATURES}.`,
    input: z.object({
      source: z.enum(["acs", "world_bank", "eurostat"]),
      indicators: z
        .array(z.string().trim().min(1).max(300))
        .min(1)
        .max(MAX_INDICATORS)
        .describe(
          "B19013_001, SP.POP.TOTL, nama_10r_2gdp?unit=MIO_EUR. name=code names its column",
        ),
      level: z.enum(LEVELS).optional(),
      within: handleOrText(
        ["layer"],
        'A layer, or states, counties or countries: "Ohio; Adams County, PA"',
      ).optional(),
      year: z.number().int().min(1900).max(2200).optional().describe("Default: the latest"),
    }),
    stores: { statistics: "layer" },
    view: "map",
    offered: "on_demand",
    openWorld: true,
    unavailable: () => (settings.some((name) => config[name]) ? undefined : switchedOff(settings)),
    timeoutSeconds: 900,
    async run({ source, within, year, ...input }, context) {
      const publisher: Publisher = PUBLISHERS[source];
      const root = config[publisher.setting];
      if (!root) throw new Problem("unavailable", switchedOff([publisher.setting]));
      const progress = (share: number) =>
        context.progress(Math.round(share * FIGURES_PERCENT), 100);
      const job = { ...context, config, gazetteer, cache, root, progress };

      const indicators = input.indicators.flatMap((text) => askedIn(text, publisher));
      const phrases = indicators.map(({ code }) => code).filter((code) => !publisher.isCode(code));
      if (phrases.length > 0)
        return { message: await listIndicators(publisher, phrases, year, job) };

      const level = levelOf(publisher, input.level);
      if (typeof within === "object" && !engine.spatial) throw needsSpatial("A layer in within");
      const area =
        typeof within === "object" ? await context.thread.values.file(within) : undefined;
      const names = (typeof within === "string" ? within.split(";") : [])
        .map((name) => name.trim())
        .filter((name) => !/^(all|world|)$/i.test(name));
      progress(0);
      const figures = await publisher
        .fetch({ indicators, level, names, area, year }, job)
        .catch(withHint);
      const output = await present(figures, level, area, context);
      context.progress(100, 100);
      return output;
    },
  });
}

function switchedOff(settings: string[]): string {
  return `Official figures are turned off by OFFLINE. Unset it, or set ${settings.join(" or ")}.`;
}

function withHint(error: unknown): never {
  if (!(error instanceof Problem) || error.kind !== "not_published" || error.fixHint) throw error;
  throw new Problem(error.kind, error.message, {
    fixHint: "Check the year and the code. Words in place of a code list the indicators that fit.",
  });
}

/** A command line gives several codes as one text. */
function askedIn(text: string, publisher: Publisher): Asked[] {
  const read = (item: string): Asked => {
    const [, alias, code = item] = /^(\p{L}[\p{L}\p{N}_]*)\s*=\s*(.+)$/u.exec(item) ?? [];
    return { code, alias };
  };
  const several = text.split(/\s*[,;]\s*/).map(read);
  return several.every(({ code }) => publisher.isCode(code)) ? several : [read(text)];
}

function levelOf({ name, levels }: Publisher, asked: Level | undefined): Level {
  const level = asked ?? (levels.length === 1 ? levels[0] : undefined);
  if (level && levels.includes(level)) return level;
  throw new Problem("invalid_arguments", `For ${name}, level is one of: ${levels.join(", ")}.`);
}
