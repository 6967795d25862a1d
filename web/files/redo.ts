import { outdatedInputs } from "../../src/transcript/outdated.ts";
import { HANDLE_PREFIX, type Value } from "../../src/wire/values.ts";
import { sendMessage } from "../chat/actions.ts";
import { commandFor } from "../chat/command.ts";
import { notify } from "../store/toasts.ts";
import { currentThread } from "../threads/current.ts";

/** Those of `names` that are out of date, and the out-of-date results that they were made from. */
function stepsFor(names: string[], values: Value[]): Value[] {
  const outdated = outdatedInputs(values);
  const needed = new Set(names);
  for (const { name, origin } of values.toReversed())
    if (needed.has(name)) for (const input of origin.inputs) needed.add(input);
  return values.filter(({ name }) => needed.has(name) && outdated.has(name));
}

/** A call's arguments, with each input's successor in its place. */
function updated({ origin }: Value, successors: Map<string, string>): Record<string, unknown> {
  const handles = new RegExp(String.raw`${HANDLE_PREFIX}([\p{L}\p{M}\p{N}_]+)`, "gu");
  const given: Record<string, unknown> = JSON.parse(
    JSON.stringify(origin.arguments).replace(
      handles,
      (_, name) => HANDLE_PREFIX + (successors.get(name) ?? name),
    ),
  );
  if (typeof given.sql !== "string") return given;
  // A column often has its table's name, so the name is given a new meaning and not replaced.
  const sql = /^\s*\w+\s*$/.test(given.sql) ? `FROM ${given.sql}` : given.sql;
  const words = new Set(sql.toLowerCase().match(/[\p{L}\p{M}\p{N}_]+/gu));
  const aliases = origin.inputs
    .filter((name) => successors.has(name) && words.has(name))
    .map((name) => `${name} AS (FROM ${successors.get(name)})`)
    .join(", ");
  if (!aliases) return given;
  const opening = /^\s*WITH\s+(RECURSIVE\s+)?/i.exec(sql)?.[0];
  return {
    ...given,
    sql: opening
      ? `${opening}${aliases},\n${sql.slice(opening.length)}`
      : `WITH ${aliases}\n${sql}`,
  };
}

/** Makes results again from the corrected file, each call as a turn of its own, and opens the last. */
export async function redo(names: string[]): Promise<void> {
  const thread = currentThread();
  const { values } = thread.state;
  const successors = new Map(
    values.flatMap(({ name, replacedBy }) => (replacedBy ? [[name, replacedBy]] : [])),
  );
  const steps = stepsFor(names, values);
  const callOf = ({ origin, turn }: Value) => origin.type === "call" && `${turn}/${origin.callId}`;
  for (const step of steps) {
    if (successors.has(step.name)) continue;
    if (!callOf(step))
      return notify(
        "This rests on rows that were picked by hand. Pick them again in the corrected table.",
      );
    if (!(await sendMessage(commandFor(step.tool, updated(step, successors))))) return;
    const made = await thread.results();
    for (const sibling of values.filter((value) => callOf(value) === callOf(step))) {
      const next = made.find(({ key }) => key === sibling.key);
      if (next) successors.set(sibling.name, next.name);
    }
    // The turn says why it failed.
    if (!successors.has(step.name)) return;
  }
  const last = successors.get(steps.at(-1)?.name ?? "");
  if (last) thread.inspect(last);
}
