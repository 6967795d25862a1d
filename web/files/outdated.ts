import { outdatedInputs } from "../../src/transcript/outdated.ts";
import { useThread } from "../threads/current.ts";

/** Whether a result rests on a reading of a file that has since been corrected. */
export function useOutdated(name: string): boolean {
  return useThread(
    ({ values }) => values.some(({ replacedBy }) => replacedBy) && outdatedInputs(values).has(name),
  );
}
