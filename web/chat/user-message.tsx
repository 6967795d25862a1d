import { Pencil } from "lucide-react";
import { type FormEvent, useState } from "react";
import { isCommand } from "../../src/transcript/commands.ts";
import { notifyFailure } from "../store/toasts.ts";
import type { ChatTurn } from "../threads/state.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { resendAsBranch } from "./actions.ts";
import { ValueChip } from "./context-chips.tsx";
import { questionBehind } from "./examples.ts";

const focus = (input: HTMLElement | null) => input?.focus();

function Editor({ turn, onClose }: { turn: ChatTurn; onClose: () => void }) {
  const [text, setText] = useState(turn.text);
  function resend(event: FormEvent): void {
    event.preventDefault();
    onClose();
    resendAsBranch(turn, text.trim()).catch(notifyFailure);
  }
  return (
    <form className="question-editor" onSubmit={resend}>
      <textarea
        ref={focus}
        className="input"
        aria-label="Edited question"
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => event.key === "Escape" && onClose()}
      />
      <div className="row">
        <span className="hint grow">The original is kept.</span>
        <Button variant="quiet" onClick={onClose}>
          Cancel
        </Button>
        <Button variant="primary" type="submit" disabled={!text.trim()}>
          Send as a new branch
        </Button>
      </div>
    </form>
  );
}

export function UserMessage({ turn }: { turn: ChatTurn }) {
  const [editing, setEditing] = useState(false);
  const text = questionBehind(turn.text) ?? turn.text;
  if (editing) return <Editor turn={turn} onClose={() => setEditing(false)} />;
  return (
    <div className="question">
      <div className="row">
        <IconButton
          small
          className="on-hover"
          icon={Pencil}
          label="Edit and resend"
          onClick={() => setEditing(true)}
        />
        <p className="question-text" data-command={isCommand(text)}>
          {text}
        </p>
      </div>
      <ul className="chips" aria-label="Referred to">
        {turn.refersTo.map((name) => (
          <ValueChip key={name} name={name} />
        ))}
      </ul>
    </div>
  );
}
