import { useMutation } from "@tanstack/react-query";
import { useShallow } from "zustand/shallow";
import { count } from "../../src/base/text.ts";
import { outdatedInputs } from "../../src/transcript/outdated.ts";
import type { Value } from "../../src/wire/values.ts";
import { notifyFailure } from "../store/toasts.ts";
import { currentThread, useThread } from "../threads/current.ts";
import { isRunning } from "../threads/state.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/status.tsx";
import { useOutdated } from "./outdated.ts";
import { redo } from "./redo.ts";
import { undoReread } from "./uploads.ts";

function RedoButton({ names, children }: { names: string[]; children: string }) {
  const busy = useThread(isRunning);
  return (
    <Button small disabled={busy} onClick={() => redo(names).catch(notifyFailure)}>
      {children}
    </Button>
  );
}

/** On a result that was made from a file before its reading was corrected. */
export function OutdatedNotice({ value: { name } }: { value: Value }) {
  if (!useOutdated(name)) return null;
  return (
    <Notice tone="warning" action={<RedoButton names={[name]}>Redo</RedoButton>}>
      Out of date: this was made before the reading of its file was corrected.
    </Notice>
  );
}

/** On a reading that is no longer in use. */
export function ReplacedNotice({ by }: { by: string }) {
  const open = (
    <Button small onClick={() => currentThread().inspect(by)}>
      Open {by}
    </Button>
  );
  return (
    <Notice tone="warning" action={open}>
      This reading of the file is no longer used.
    </Notice>
  );
}

/** On a corrected reading: the way back, and the results that it left out of date. */
export function CorrectedNotice({ value: { name, replaces } }: { value: Value }) {
  const undo = useMutation({ mutationFn: () => undoReread(name), onError: notifyFailure });
  const stale = useThread(
    useShallow(({ values }) => {
      // Once something has been made from it, each remaining result has its own Redo.
      if (values.some(({ origin }) => origin.inputs.includes(name))) return [];
      const earlier = values.filter(({ replacedBy }) => replacedBy === name).map((one) => one.name);
      const outdated = outdatedInputs(values);
      const isStale = (one: Value) =>
        outdated.get(one.name)?.some((input) => earlier.includes(input));
      return values
        .filter((one) => one.origin.type === "call" && isStale(one))
        .map((one) => one.name);
    }),
  );
  const actions = (
    <>
      {stale.length > 0 && (
        <RedoButton names={stale}>{stale.length > 1 ? "Redo them" : "Redo it"}</RedoButton>
      )}
      <Button small disabled={undo.isPending} onClick={() => undo.mutate()}>
        Undo
      </Button>
    </>
  );
  return (
    <Notice tone={stale.length ? "warning" : "success"} action={actions}>
      Corrected, in place of {replaces}.
      {stale.length > 0 &&
        ` ${count(stale.length, "result")} made from that ${stale.length > 1 ? "are" : "is"} out of date.`}
    </Notice>
  );
}
