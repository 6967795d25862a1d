import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useRef, useState } from "react";
import type { InstalledModel, ModelChoice, ModelList, PullEvent } from "../../src/wire/models.ts";
import { request } from "../client/api.ts";
import { Button } from "../ui/button.tsx";
import { formatBytes } from "../ui/format.ts";
import { Notice, Progress } from "../ui/status.tsx";
import { WithCode } from "../ui/with-code.tsx";

type PullProgress = Extract<PullEvent, { type: "progress" }>;

async function pull(name: string, signal: AbortSignal, onProgress: (event: PullProgress) => void) {
  const response = await request("POST /models/pull", { json: { name }, signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
    const lines = (unfinished + read.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines.filter(Boolean)) {
      const event: PullEvent = JSON.parse(line);
      if (event.type === "done") return;
      if (event.type === "failed") throw new Error(event.fault.detail);
      onProgress(event);
    }
  }
  throw new Error("The download broke off. Start it again, and it goes on from where it was.");
}

function Suggested(props: { name: string; bytes: number; onPulled: () => void }) {
  const { name, bytes, onPulled } = props;
  const [progress, setProgress] = useState<PullProgress>();
  const control = useRef<AbortController>(undefined);
  const download = useMutation({
    mutationFn() {
      control.current = new AbortController();
      return pull(name, control.current.signal, setProgress);
    },
    onSuccess: onPulled,
  });
  const { completedBytes = 0, totalBytes = 0 } = progress ?? {};
  return (
    <li className="local-model">
      <p>
        <strong>{name}</strong>
        <span className="hint">
          {download.isPending && totalBytes > 0
            ? `${formatBytes(completedBytes)} of ${formatBytes(totalBytes)}`
            : `Suggested · ${formatBytes(bytes)} to download`}
        </span>
      </p>
      {download.isPending ? (
        <>
          <Button onClick={() => control.current?.abort()}>Pause</Button>
          <Progress label={`Downloading ${name}`} share={completedBytes / (totalBytes || 1)} />
        </>
      ) : (
        <Button icon={Download} aria-label={`Download ${name}`} onClick={() => download.mutate()}>
          Download
        </Button>
      )}
      {download.error && download.error.name !== "AbortError" && (
        <Notice tone="danger">
          <WithCode text={download.error.message} />
        </Notice>
      )}
    </li>
  );
}

function describe({ tools, vision, cloud, bytes }: InstalledModel): string {
  if (!tools) return "Cannot call tools, so it cannot answer here";
  const where = cloud ? "Runs at ollama.com" : formatBytes(bytes);
  return vision ? `${where} · also reads pictures` : where;
}

interface OllamaModelsProps {
  list: ModelList;
  onChoose: (choice: ModelChoice) => void;
  onRefresh: () => void;
}

export function OllamaModels({
  list: { ollama, canPull },
  onChoose,
  onRefresh,
}: OllamaModelsProps) {
  if (!ollama.running) {
    return (
      <div className="stack">
        <Notice tone="warning">
          <WithCode text={ollama.fault?.detail ?? "Ollama is not running."} />
        </Notice>
        <div className="row">
          <p className="grow">
            <a href="https://ollama.com/download" target="_blank" rel="noreferrer">
              Ollama
            </a>{" "}
            runs open models on your own computer, free.
          </p>
          <Button onClick={() => onRefresh()}>Look again</Button>
        </div>
      </div>
    );
  }
  const use = (name: string) => onChoose({ model: `ollama:${name}` });
  const absent = ollama.suggested.filter(
    ({ name }) => !ollama.models.some((has) => has.name === name),
  );
  return (
    <ul aria-label="Ollama's models">
      {ollama.models.map((model) => (
        <li key={model.name} className="local-model">
          <p>
            <strong>{model.name}</strong>
            <span className="hint">{describe(model)}</span>
          </p>
          <Button
            aria-label={`Use ${model.name}`}
            disabled={!model.tools}
            onClick={() => use(model.name)}
          >
            Use
          </Button>
        </li>
      ))}
      {canPull ? (
        absent.map(({ name, bytes }) => (
          <Suggested
            key={name}
            name={name}
            bytes={bytes}
            onPulled={() => {
              onRefresh();
              use(name);
            }}
          />
        ))
      ) : (
        <li className="hint">Whoever runs this server can add more with Ollama.</li>
      )}
    </ul>
  );
}
