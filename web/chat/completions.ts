import { isRecord } from "../../src/base/json.ts";
import type { Workbench } from "../../src/wire/health.ts";
import type { LibraryItem } from "../../src/wire/library.ts";
import type { Value } from "../../src/wire/values.ts";
import { sizeOfKept } from "../library/queries.ts";
import { titleOf } from "../ui/format.ts";
import { sizeOf } from "../values/shape.ts";

type Tool = Workbench["tools"][number];

const HELP = { name: "help", title: "List the commands", description: "" };

export interface Suggestion {
  label: string;
  detail: string;
  insert: string;
}

export interface Completion {
  /** Where the word that a suggestion replaces begins. It ends at the caret. */
  start: number;
  suggestions: Suggestion[];
  /** Whether Enter takes the first. It must still send what was typed out in full. */
  eager: boolean;
}

/** Those whose label holds the typed letters, the ones that begin with them first. */
function matching(suggestions: Suggestion[], typed: string): Suggestion[] {
  const place = ({ label }: Suggestion) => label.toLowerCase().indexOf(typed.toLowerCase());
  return suggestions.filter((one) => place(one) >= 0).sort((a, b) => place(a) - place(b));
}

function parametersOf({ inputSchema: { properties, required } }: Tool): Suggestion[] {
  return Object.entries(isRecord(properties) ? properties : {}).map(([name, schema]) => {
    const isRequired = Array.isArray(required) && required.includes(name);
    const about =
      isRecord(schema) && ("x-handle" in schema ? "Type @ for a result" : schema.description);
    const detail = [isRequired ? "Required" : "Optional", about].filter(Boolean).join(" · ");
    return { label: name, detail, insert: `${name}=` };
  });
}

/** What could finish the text before the caret: a tool, one of its parameters, or a value. */
export function complete(
  before: string,
  tools: Tool[],
  values: Value[],
  library: LibraryItem[],
): Completion | undefined {
  const line = before.slice(before.lastIndexOf("\n") + 1);
  const offer = (word: string, suggestions: Suggestion[], eager: boolean) =>
    suggestions.length > 0 ? { start: before.length - word.length, suggestions, eager } : undefined;

  const [, mention, prefix, letters = ""] = /(?:^|[\s=[,(])(@(state:)?(\w*))$/.exec(line) ?? [];
  if (mention) {
    const wanted = letters.toLowerCase();
    const found = values
      .filter((value) => `${value.name} ${titleOf(value)}`.toLowerCase().includes(wanted))
      .map((value) => ({
        label: value.name,
        detail: `${titleOf(value)} · ${sizeOf(value)}`,
        insert: `@state:${value.name} `,
      }));
    const kept = library
      .filter(({ name }) => name.includes(wanted) && !values.some((own) => own.name === name))
      .map((item) => ({
        label: item.name,
        detail: `In your library · ${sizeOfKept(item)}`,
        insert: `@state:${item.name} `,
      }));
    return offer(mention, [...found.reverse(), ...kept], !prefix);
  }

  const [, name, rest] = /^\/([\w-]*)(\s.*)?$/.exec(line) ?? [];
  if (name === undefined) return undefined;
  const tool = tools.find((other) => other.name === name);
  if (rest === undefined) {
    const all = [...tools, HELP].map(({ name, title, description }) => ({
      label: name,
      detail: title ?? description,
      insert: `/${name} `,
    }));
    return offer(line, matching(all, name), !tool && name !== HELP.name);
  }

  const word = /\s(\w*)$/.exec(rest)?.[1];
  const isInQuotes = rest.replaceAll(/\\./g, "").split('"').length % 2 === 0;
  if (!tool || word === undefined || isInQuotes) return undefined;
  const unused = parametersOf(tool).filter(({ insert }) => !rest.includes(` ${insert}`));
  return offer(word, matching(unused, word), word !== "");
}
