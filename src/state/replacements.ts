import { Problem } from "../base/problem.ts";
import { outdatedDoubt, outdatedInputs } from "../transcript/outdated.ts";
import { HANDLE_PREFIX, type Value } from "../wire/values.ts";
import type { Thread } from "./threads.ts";

/** Nothing more is made from a reading of a file once it has been corrected. */
export function refuseReplaced({ name, replacedBy }: Value): void {
  if (!replacedBy) return;
  const detail = `${name} is a reading of the file that has since been corrected. Use ${replacedBy} in its place.`;
  throw new Problem("replaced", detail, {
    status: 409,
    fixHint: `Its handle is ${HANDLE_PREFIX}${replacedBy}.`,
    plain: detail,
  });
}

/** Makes `current` the reading of its file that is in use. Gives the map's new revision. */
export async function replace(thread: Thread, current: Value, former: string): Promise<number> {
  await mark(thread, ({ name, replacedBy }) => {
    if (name === current.name) return undefined;
    return name === former || replacedBy === former ? current.name : replacedBy;
  });
  const { revision } = await thread.map.update((intent) => ({
    ...intent,
    "plumbline:layers": intent["plumbline:layers"].filter(({ id }) => id !== former),
  }));
  return revision;
}

/** A branch that ends before a correction has the earlier reading in use. */
export function forgetLaterReplacements(thread: Thread): Promise<void> {
  return mark(thread, ({ name, replacedBy }, values) => {
    if (!replacedBy || values.some((other) => other.name === replacedBy)) return replacedBy;
    const newest = values.findLast((other) => other.replacedBy === replacedBy);
    return newest?.name === name ? undefined : newest?.name;
  });
}

/** Sets what replaces each value, and gives a doubt to every result that rests on a replaced one. */
async function mark(
  thread: Thread,
  replacementOf: (value: Value, values: Value[]) => string | undefined,
): Promise<void> {
  const before = await thread.values.list();
  const after = before.map((value) => ({ ...value, replacedBy: replacementOf(value, before) }));
  const marks = new Set(
    before.flatMap(({ name, replacedBy }) => (replacedBy ? outdatedDoubt(name) : [])),
  );
  const outdated = outdatedInputs(after);
  for (const [index, { name, replacedBy, origin }] of after.entries()) {
    const doubts = [
      ...origin.doubts.filter((doubt) => !marks.has(doubt)),
      ...(outdated.get(name) ?? []).map(outdatedDoubt),
    ];
    const isSame =
      replacedBy === before[index]?.replacedBy && doubts.join() === origin.doubts.join();
    if (!isSame) await thread.values.amend(name, { replacedBy, origin: { ...origin, doubts } });
  }
}
