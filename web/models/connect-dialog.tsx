import { useMutation, useQuery } from "@tanstack/react-query";
import { Tabs } from "radix-ui";
import type { ModelChoice, ModelList, ModelTrial } from "../../src/wire/models.ts";
import { api } from "../client/api.ts";
import { queryClient } from "../client/queries.ts";
import { useModelChoice } from "../store/model.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { formatDuration } from "../ui/format.ts";
import { Loading, Notice, Spinner } from "../ui/status.tsx";
import { WithCode } from "../ui/with-code.tsx";
import { OllamaModels } from "./ollama-models.tsx";
import { ProviderForm } from "./provider-form.tsx";
import "./connect-dialog.css";

/** A choice is kept only once it has been seen to call a tool. With none, tries the server's. */
async function tryModel(choice: ModelChoice | undefined): Promise<ModelTrial> {
  const trial = await api("POST /models/test", { json: choice ?? {} });
  if (!trial.ready) throw new Error(trial.fault?.detail);
  useModelChoice.setState({ choice });
  void queryClient.invalidateQueries({ queryKey: ["health"] });
  return trial;
}

function Current({ list, onTest }: { list: ModelList; onTest: (choice?: ModelChoice) => void }) {
  const choice = useModelChoice((state) => state.choice);
  const { ready, model } = list.status.chat;
  if (!choice && !ready) {
    return <p>A model turns your questions into steps. It sees summaries, never whole tables.</p>;
  }
  return (
    <div className="row">
      <p className="grow">
        <span className="hint">{choice ? "In use in this tab" : "In use, from the server"}</span>
        <br />
        <strong>{choice?.model ?? model}</strong>
      </p>
      <Button onClick={() => onTest(choice)}>Test</Button>
      {choice && (
        <Button onClick={() => useModelChoice.setState({ choice: undefined })}>Forget</Button>
      )}
    </div>
  );
}

export default function ConnectDialog({ onClose }: { onClose: () => void }) {
  const models = useQuery({ queryKey: ["models"], queryFn: () => api("GET /models", {}) });
  const trial = useMutation({ mutationFn: tryModel, gcTime: 0 });
  const hasChoice = useModelChoice((state) => Boolean(state.choice));
  const list = models.data;
  const isConnected = trial.data && (hasChoice || !trial.variables);
  return (
    <Dialog title="Connect a model" onClose={onClose}>
      {models.isPending && <Loading>Looking for models…</Loading>}
      {models.error && <Notice tone="danger">{models.error.message}</Notice>}
      {list && (
        <fieldset className="stack" disabled={trial.isPending}>
          <Current list={list} onTest={trial.mutate} />
          <Tabs.Root className="stack" defaultValue={list.ollama.running ? "local" : "provider"}>
            <Tabs.List className="segments" aria-label="Where the model runs">
              <Tabs.Trigger value="local">On this computer</Tabs.Trigger>
              <Tabs.Trigger value="provider">From a provider</Tabs.Trigger>
            </Tabs.List>
            <Tabs.Content value="local" tabIndex={-1}>
              <OllamaModels list={list} onChoose={trial.mutate} onRefresh={models.refetch} />
            </Tabs.Content>
            <Tabs.Content value="provider" tabIndex={-1}>
              <ProviderForm list={list} onChoose={trial.mutate} />
            </Tabs.Content>
          </Tabs.Root>
        </fieldset>
      )}
      <div className="trial" role="status">
        {trial.isPending && (
          <p className="row hint">
            <Spinner /> Testing that it can call tools. A local model may take a minute to load.
          </p>
        )}
        {trial.error && (
          <Notice tone="danger">
            <WithCode text={trial.error.message} />
          </Notice>
        )}
        {isConnected && (
          <Notice
            tone="success"
            action={
              <Button small variant="primary" onClick={onClose}>
                Start asking
              </Button>
            }
          >
            {trial.data.model} is ready. It called a tool in{" "}
            {formatDuration(trial.data.milliseconds)}.
          </Notice>
        )}
      </div>
    </Dialog>
  );
}
