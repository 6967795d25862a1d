import { ArrowUp, Bot, Cpu, Square, WifiOff } from "lucide-react";
import type { MouseEvent } from "react";
import { Problem } from "../../src/base/problem.ts";
import { useWorkbench } from "../client/queries.ts";
import { AttachButton, UploadList } from "../files/attach.tsx";
import { LibraryButton } from "../library/buttons.tsx";
import { showDialog } from "../store/dialog.ts";
import { useModelName } from "../store/model.ts";
import { notifyFailure } from "../store/toasts.ts";
import { currentThread, useThread } from "../threads/current.ts";
import { isRunning } from "../threads/state.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Menu, MenuChoices } from "../ui/menu.tsx";
import { Notice } from "../ui/status.tsx";
import { chooseAgent, sendDraft } from "./actions.ts";
import { ContextChips } from "./context-chips.tsx";
import { useDraft } from "./draft.ts";
import { MessageInput } from "./message-input.tsx";
import "./composer.css";

function Refusal({ hasModel }: { hasModel: boolean }) {
  const problem = useThread((state) => state.problem);
  if (!problem) return null;
  if (!(problem instanceof Problem) || problem.kind !== "no_model") {
    return <Notice tone="danger">{problem.message}</Notice>;
  }
  if (hasModel) return null;
  const connect = (
    <Button small onClick={() => showDialog("model")}>
      Connect
    </Button>
  );
  return (
    <Notice tone="warning" action={connect}>
      <p role="alert">A question in plain words needs a model. Yours is kept below.</p>
    </Notice>
  );
}

function AgentMenu() {
  const agents = useWorkbench().data?.agents ?? [];
  const agent = useThread((state) => state.agent);
  if (agents.length === 0) return null;
  const named = agents.map(({ name }) => ({ value: name, label: name }));
  const trigger = (
    <Button small variant="quiet" icon={Bot} aria-label={`Agent: ${agent ?? "Plumbline"}`}>
      <span className="truncate">{agent ?? "Plumbline"}</span>
    </Button>
  );
  return (
    <Menu align="start" trigger={trigger}>
      <MenuChoices
        label="Agent"
        value={agent ?? ""}
        choices={[{ value: "", label: "Plumbline" }, ...named]}
        onChange={(name) => chooseAgent(name || null).catch(notifyFailure)}
      />
    </Menu>
  );
}

export function Composer() {
  const running = useThread(isRunning);
  const reconnecting = useThread((state) => state.reconnecting);
  const isBlank = useDraft(({ text }) => !text.trim());
  const model = useModelName();

  function press({ detail: clicks }: MouseEvent): void {
    // The second click of a double click on Send lands on Stop.
    if (clicks > 1) return;
    (running ? currentThread().stop() : sendDraft()).catch(notifyFailure);
  }

  return (
    <div className="composer">
      {reconnecting && (
        <p className="hint row" role="status">
          <WifiOff /> Connection lost. The work goes on; reconnecting…
        </p>
      )}
      <Refusal hasModel={Boolean(model)} />
      <UploadList />
      <div className="composer-box">
        <ContextChips />
        <MessageInput
          placeholder={
            model
              ? "Ask about a place, or your data…"
              : "Paste a link to data, or type / to run a tool…"
          }
        />
        <div className="composer-tools">
          <AttachButton />
          <LibraryButton />
          <Button small variant="quiet" icon={Cpu} onClick={() => showDialog("model")}>
            <span className="truncate">{model?.replace(/^\w+:/, "") ?? "No model"}</span>
          </Button>
          <AgentMenu />
          <IconButton
            className="composer-send"
            variant="primary"
            icon={running ? Square : ArrowUp}
            label={running ? "Stop" : "Send"}
            disabled={!running && isBlank}
            onClick={press}
          />
        </div>
      </div>
    </div>
  );
}
