import { useMutation, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { type FormEvent, useEffect, useRef, useState } from "react";
import type { ColumnQuestion, Mapping } from "../../src/wire/replays.ts";
import { api } from "../client/api.ts";
import { currentThread, goToThread, useThread } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { fileStem, saveFile } from "../ui/save-file.ts";
import { Loading, Notice } from "../ui/status.tsx";
import { ColumnQuestions, mappingIn } from "./column-questions.tsx";
import { Report } from "./report.tsx";
import { Secrets, secretsIn } from "./secrets.tsx";
import { SwapFields, type Swaps } from "./swaps.tsx";

export default function ReplayDialog({ onClose }: { onClose: () => void }) {
  const id = useThread((state) => state.id);
  const stored = useThread((state) => state.values.length);
  const [swap, setSwap] = useState<Swaps>({});
  /** What has been settled, and what is being asked. A request that fails changes neither. */
  const [matching, setMatching] = useState<{ mapping: Mapping; questions: ColumnQuestion[] }>();
  const { mapping = {}, questions = [] } = matching ?? {};
  const control = useRef<AbortController>(undefined);
  useEffect(() => () => control.current?.abort(), []);
  const needed = useQuery({
    queryKey: ["secrets", id, stored],
    queryFn: () => api("GET /threads/:id/secrets", { id }),
  });
  const secrets = needed.data?.secrets ?? [];
  const replay = useMutation({
    gcTime: 0,
    async mutationFn(given: { mapping: Mapping; secrets: Record<string, string> }) {
      control.current = new AbortController();
      const { signal } = control.current;
      // The new maps are arranged as this one is.
      await currentThread().presentMap.flush();
      return api("POST /threads/:id/replays", { id, json: { swap, ...given }, signal });
    },
    onSuccess: ({ questions }, { mapping }) => setMatching({ mapping, questions }),
  });
  const report = questions.length === 0 ? replay.data : undefined;

  function changeSwap(changed: Swaps): void {
    control.current?.abort();
    setSwap(changed);
    setMatching(undefined);
    replay.reset();
  }

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = event.currentTarget;
    replay.mutate({
      mapping: mappingIn(form, questions, mapping),
      secrets: secretsIn(form, secrets),
    });
  }

  function saveMapping(): void {
    const content = new Blob([`${JSON.stringify(mapping, null, 2)}\n`], {
      type: "application/json",
    });
    saveFile(content, `${fileStem(currentThread().state.title)}.mapping.json`);
  }

  function openResults(): void {
    onClose();
    void goToThread(report?.threadId);
  }

  return (
    <Dialog title="Run again" variant="wide" onClose={onClose}>
      <form className="stack" onSubmit={submit}>
        <p>
          Repeats every step on today's data or a new file, with no model, and says what no longer
          holds. This conversation stays as it is.
        </p>
        <SwapFields swaps={swap} onChange={changeSwap} />
        <Secrets needed={secrets} />
        {questions.map((question) => (
          <ColumnQuestions key={JSON.stringify(question)} {...question} />
        ))}
        <div className="dialog-actions">
          {report && Object.keys(mapping).length > 0 && (
            <Button
              icon={Download}
              variant="quiet"
              title="For plumbline replay --mapping"
              onClick={saveMapping}
            >
              Save the mapping
            </Button>
          )}
          {report?.threadId ? (
            <Button key="open" variant="primary" autoFocus onClick={openResults}>
              Open the new results
            </Button>
          ) : (
            <Button variant="primary" type="submit" disabled={needed.isPending || replay.isPending}>
              {questions.length > 0 ? "Use these columns" : "Run the steps"}
            </Button>
          )}
        </div>
      </form>
      {replay.isPending && <Loading>Running the steps. Close this to stop.</Loading>}
      {replay.error && <Notice tone="danger">{replay.error.message}</Notice>}
      {report && <Report report={report} />}
    </Dialog>
  );
}
