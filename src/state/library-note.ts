import { count, cut } from "../base/text.ts";
import type { Version } from "./library-rows.ts";

const DESCRIBED = 12;

/** What a model is told of a library. `own` are the thread's short names, which hide the library's. */
export function describeLibrary(versions: Version[], own: string[], characters: number): string[] {
  if (versions.length === 0) return [];
  const [described, others] = [versions.slice(0, DESCRIBED), versions.slice(DESCRIBED)];
  const aliasOf = ({ name, version }: Version) =>
    own.includes(name) ? `${name}_v${version}` : name;
  const lineFor = (kept: Version) => {
    const { kind, table, title, version, keptAt } = kept;
    const about = [
      kind,
      table && count(table.rows, "row"),
      `version ${version} of ${keptAt.toISOString().slice(0, 10)}`,
      JSON.stringify(cut(title, 60)),
    ];
    const line = `- ${aliasOf(kept)} (${about.filter(Boolean).join(", ")})`;
    const columns = table?.columns.map(({ name }) => name).join(", ");
    const room = (characters * 0.7) / described.length - line.length;
    return columns ? `${line}: ${cut(columns, Math.max(Math.floor(room), 40))}` : line;
  };
  return [
    "The user's library, known by these names to SQL and @state: (NAME_v1 is a name's first version):",
    ...described.map(lineFor),
    ...(others.length > 0 ? [cut(`Also: ${others.map(aliasOf).join(", ")}`, characters / 4)] : []),
  ];
}
