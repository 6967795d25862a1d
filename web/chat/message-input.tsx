import { type KeyboardEvent, useEffect, useId, useState } from "react";
import { flushSync } from "react-dom";
import { useWorkbench } from "../client/queries.ts";
import { useLibrary } from "../library/queries.ts";
import { currentThread, useThread } from "../threads/current.ts";
import { sendDraft } from "./actions.ts";
import { complete, type Suggestion } from "./completions.ts";
import { useDraft } from "./draft.ts";

const INPUT_ID = "message";

export function focusMessage(): void {
  flushSync(() => currentThread().showPane("chat"));
  document.getElementById(INPUT_ID)?.focus();
}

/** Puts the caret in the box, except where that would raise a keyboard over the screen. */
export function offerMessage(): void {
  if (matchMedia("(pointer: fine)").matches) document.getElementById(INPUT_ID)?.focus();
}

const reveal = (option: HTMLElement | null) => void option?.scrollIntoView({ block: "nearest" });

/** The text box, which completes tools after `/` and the thread's data after `@`. */
export function MessageInput({ placeholder }: { placeholder: string }) {
  const text = useDraft((draft) => draft.text);
  const tools = useWorkbench().data?.tools ?? [];
  const values = useThread((state) => state.values);
  const library = useLibrary(text.includes("@")).data ?? [];
  const listId = useId();
  /** Where typing last left the caret. Null hides the list until the next keystroke. */
  const [caret, setCaret] = useState<number | null>(null);
  const [moved, setMoved] = useState<number>();

  // An example or a choice that was pressed is gone once its turn starts, and the focus with it.
  useEffect(() => {
    const recover = () => document.activeElement === document.body && offerMessage();
    recover();
    return useThread.subscribe(({ turns }, before) => {
      if (turns.length !== before.turns.length) requestAnimationFrame(recover);
    });
  }, []);

  const completion =
    caret === null ? undefined : complete(text.slice(0, caret), tools, values, library);
  const suggestions = completion?.suggestions ?? [];
  const active = moved ?? (completion?.eager ? 0 : -1);

  function edit(next: string, nextCaret: number): void {
    useDraft.setState({ text: next });
    setCaret(nextCaret);
    setMoved(undefined);
  }

  function accept({ insert }: Suggestion): void {
    const input = document.getElementById(INPUT_ID);
    if (!completion || caret === null || !(input instanceof HTMLTextAreaElement)) return;
    input.setRangeText(insert, completion.start, caret, "end");
    edit(input.value, input.selectionStart);
  }

  function actionFor({ key, shiftKey }: KeyboardEvent): (() => void) | undefined {
    const { length } = suggestions;
    const chosen = suggestions[key === "Tab" ? Math.max(active, 0) : active];
    if (shiftKey) return undefined;
    if (chosen && (key === "Enter" || key === "Tab")) return () => accept(chosen);
    if (key === "Enter") return sendDraft;
    if (length === 0) return undefined;
    if (key === "ArrowDown") return () => setMoved((active + 1) % length);
    if (key === "ArrowUp") return () => setMoved((Math.max(active, 0) + length - 1) % length);
    if (key === "Escape") return () => setCaret(null);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const action = event.nativeEvent.isComposing ? undefined : actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  return (
    <>
      {completion && (
        <div
          id={listId}
          className="card completions"
          role="listbox"
          tabIndex={0}
          aria-label="Suggestions"
        >
          {suggestions.map((suggestion, index) => (
            <div
              key={suggestion.label}
              ref={index === active ? reveal : undefined}
              id={`${listId}-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              onMouseDown={(event) => {
                event.preventDefault();
                accept(suggestion);
              }}
            >
              <code>{suggestion.label}</code>
              <span className="hint truncate">{suggestion.detail}</span>
            </div>
          ))}
        </div>
      )}
      <textarea
        id={INPUT_ID}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={completion && listId}
        aria-activedescendant={completion && active >= 0 ? `${listId}-${active}` : undefined}
        rows={2}
        placeholder={placeholder}
        spellCheck={!text.startsWith("/")}
        value={text}
        onChange={({ target }) => edit(target.value, target.selectionStart)}
        onSelect={({ currentTarget }) => currentTarget.selectionStart !== caret && setCaret(null)}
        onBlur={() => setCaret(null)}
        onKeyDown={onKeyDown}
      />
    </>
  );
}
