import { withoutSecrets } from "../base/addresses.ts";
import { VERSION } from "../base/package.ts";
import { count, cut } from "../base/text.ts";
import type { Action, Work } from "../replay/work.ts";
import { whenFetched } from "../transcript/titles.ts";
import { HANDLE_PREFIX, type Source, type UserOrigin, type Value } from "../wire/values.ts";

/** As a tool's `method`, for what the user did. */
const USER_METHODS: Record<UserOrigin, string> = {
  upload: "Read the file {file}",
  drawing: "The user drew a shape on the map",
  selection: "The user selected rows of {table}",
  client: "A program sent data",
  library: "Took {name} from the library",
};

const NOT_METHOD = new Set(["title", "limit", "rowNumbers"]);

/** The note as a file of its own, for all of the work or for some of its steps. */
export function methodDocument(work: Work, actions = work.actions): string {
  const title = plain(work.thread.title);
  return `# Method${title && `: ${title}`}\n\n${methodNote(actions, 2)}`;
}

/**
 * Sources, releases, licences, filters and SQL as Markdown, from what was recorded and with no
 * model. Its headings are of `level`.
 */
export function methodNote(actions: Action[], level: number): string {
  const heading = "#".repeat(level);
  const sources = sourcesOf(actions.flatMap(({ values }) => values));
  const told = new Set<string>();
  /** A doubt travels on from the step that raised it, and is told only there. */
  const newDoubts = ({ values }: Action) =>
    values
      .flatMap(({ origin }) => origin.doubts)
      .filter((doubt) => !told.has(doubt) && told.add(doubt));
  const sections = [
    `${heading} Sources`,
    sources.map(describeSource).join("\n") || "No outside data was used.",
    `${heading} Steps`,
    actions
      .map((action, index) => describeStep(action, index + 1, newDoubts(action)))
      .join("\n\n") || "Nothing has been worked out yet.",
    `Written by Plumbline ${VERSION} from its record of each step, with no language model. A model may have chosen the steps: check that they answer the question.`,
  ];
  return withoutSecrets(`${sections.join("\n\n")}\n`);
}

export function sourcesOf(values: Value[]): Source[] {
  const all = values.flatMap(({ origin }) => origin.sources);
  // Two links may have one title, and one link may be read twice.
  const keyOf = ({ name, release, fetchedAt }: Source) => `${name} ${release} ${fetchedAt}`;
  return [...new Map(all.map((source) => [keyOf(source), source])).values()];
}

function describeSource(source: Source): string {
  const { name, release, licence, credit, note } = source;
  const facts = [
    licence && `Licence: ${licence}`,
    credit && `Credit: ${credit}`,
    note,
    whenFetched(source),
  ];
  const sentences = facts.flatMap((fact) => (fact ? ` ${plain(fact.replace(/\.$/, ""))}.` : []));
  return `- **${plain(name)}**${release ? `, release ${plain(release)}` : ""}.${sentences.join("")}`;
}

function describeStep(
  { type, tool, traits, arguments: given, values, said }: Action,
  number: number,
  doubts: string[],
): string {
  const rest = new Map(
    Object.entries(given).filter(([name, item]) => item != null && !NOT_METHOD.has(name)),
  );
  const take = (parameter: string) => {
    const item = rest.get(parameter);
    rest.delete(parameter);
    return describeArgument(item);
  };
  const { method, terse, usesModel } = type === "call" ? traits : { method: USER_METHODS[type] };
  const opening = method?.replace(/\{(\w+)\}/g, (_, name) => take(name)) ?? `Called ${code(tool)}`;
  const sql =
    typeof given.sql === "string" && !given.sql.startsWith(HANDLE_PREFIX) && given.sql.trim();
  if (sql) rest.delete("sql");
  const settings = [...rest]
    .filter(([, item]) => JSON.stringify(item) !== "[]")
    .map(([name, item]) => `${plain(name.replaceAll("_", " "))} ${describeArgument(item)}`);
  const made = values.map(
    ({ name, table }) => code(name) + (table ? ` (${count(table.rows, "row")})` : ""),
  );

  const report = terse || usesModel ? "" : cut(said ?? "", 1200);
  const notes = [...values.flatMap((value) => value.notes), ...doubts].filter(
    (note, at, all) => ![report, ...all.slice(0, at)].some((text) => text.includes(note)),
  );
  const remarks = [usesModel && "This is a model's work, not a measurement.", report, ...notes];
  const paragraphs = [
    `${opening}${settings.length ? ` (${settings.join(", ")})` : ""}${made.length ? `, giving ${made.join(" and ")}` : ""}.`,
    sql && `${fenceFor(sql, 3)}sql\n${sql}\n${fenceFor(sql, 3)}`,
    remarks.some(Boolean) && `> ${plain(remarks.filter(Boolean).join(" "))}`,
  ];
  const marker = `${number}. `;
  return (
    marker +
    paragraphs
      .filter(Boolean)
      .join("\n\n")
      .replace(/\r\n?|\n/g, `\n${" ".repeat(marker.length)}`)
  );
}

function describeArgument(item: unknown): string {
  if (typeof item === "number" || typeof item === "boolean") return String(item);
  if (typeof item !== "string") return code(cut(JSON.stringify(item ?? null), 300));
  return item.startsWith(HANDLE_PREFIX)
    ? code(item.slice(HANDLE_PREFIX.length))
    : `“${plain(cut(item, 300))}”`;
}

/** Text that Markdown leaves as it is. An underscore inside a word means nothing to it. */
function plain(text: string): string {
  // Before any escaping, which would cut a secret in two.
  return withoutSecrets(text)
    .replace(/\s+/g, " ")
    .trim()
    .replace(
      /[\\`*[\]<>|~]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|^[#+-]|(?<=^\d+)[.)](?= )/gu,
      "\\$&",
    );
}

function code(text: string): string {
  const fence = fenceFor(text, 1);
  const gap = fence.length > 1 ? " " : "";
  return fence + gap + text.replace(/\s+/g, " ") + gap + fence;
}

function fenceFor(text: string, least: number): string {
  const runs: string[] = text.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), least));
}
