import { Play } from "lucide-react";
import { changeLayer } from "../../src/map/edits.ts";
import type { Value } from "../../src/wire/values.ts";
import { sendMessage } from "../chat/actions.ts";
import { commandFor } from "../chat/command.ts";
import { currentThread, useThread } from "../threads/current.ts";
import { isRunning } from "../threads/state.ts";
import { Button } from "../ui/button.tsx";
import { useView } from "./use-view.ts";

/** Runs the tool that made a value once more, with changed SQL, as a turn of its own. */
export function SqlEditor({ value, sql: original }: { value: Value; sql: string }) {
  const [{ sql = original.trim(), parts }, arrange] = useView(value.name);
  const busy = useThread(isRunning);

  async function run(): Promise<void> {
    const thread = currentThread();
    // The title was written for the rows that the old SQL gave.
    const { title: _title, ...kept } = value.origin.arguments;
    if (!(await sendMessage(commandFor(value.tool, { ...kept, sql })))) return;
    const next = (await thread.results()).find(({ key }) => key === value.key);
    if (!next) return;
    if (value.kind === "layer") thread.presentMap.edit(changeLayer(value.name, { visible: false }));
    thread.arrange(value.name, { sql: undefined });
    thread.arrange(next.name, { parts });
    thread.inspect(next.name);
  }

  return (
    <div className="sql-editor">
      <textarea
        className="input"
        aria-label="SQL"
        spellCheck={false}
        value={sql}
        onChange={({ target }) => arrange({ sql: target.value })}
        onKeyDown={({ key, metaKey, ctrlKey }) => key === "Enter" && (metaKey || ctrlKey) && run()}
      />
      <Button variant="primary" icon={Play} disabled={busy || !sql.trim()} onClick={run}>
        Run
      </Button>
      {sql !== original.trim() && (
        <p className="hint">Edited. What is below is still the original's result.</p>
      )}
    </div>
  );
}
