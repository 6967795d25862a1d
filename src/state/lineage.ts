import {
  type Lineage,
  type Origin,
  type Source,
  USER_ORIGINS,
  type UserOrigin,
  type Value,
  type ValueRole,
} from "../wire/values.ts";

/** Who writes a value: its key is `<toolset>/<tool>/<field>`. */
export interface Authorship {
  toolset: string;
  tool: string;
  field: string;
  role?: ValueRole;
  origin: Origin;
}

interface Own {
  arguments?: Record<string, unknown>;
  sources?: Source[];
  doubts?: string[];
}

/** Sources and doubts travel: whatever is made from a value carries them on. */
export function lineageFrom(inputs: Value[], own: Own = {}): Lineage {
  const sources = [...inputs.flatMap(({ origin }) => origin.sources), ...(own.sources ?? [])];
  const doubts = [...inputs.flatMap(({ origin }) => origin.doubts), ...(own.doubts ?? [])];
  return {
    arguments: own.arguments ?? {},
    inputs: inputs.map(({ name }) => name),
    sources: [...new Map(sources.map((source) => [JSON.stringify(source), source])).values()],
    doubts: [...new Set(doubts)],
  };
}

export function byUser(type: UserOrigin, field: string, lineage = lineageFrom([])): Authorship {
  const [toolset = "", tool = ""] = USER_ORIGINS[type].split("/");
  const role = type === "drawing" ? "area" : undefined;
  return { toolset, tool, field, role, origin: { type, ...lineage } };
}
