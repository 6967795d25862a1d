import { Play } from "lucide-react";
import { useState } from "react";
import type { Value } from "../../src/wire/values.ts";
import { sendMessage } from "../chat/actions.ts";
import { useThread } from "../threads/current.ts";
import { isRunning } from "../threads/state.ts";
import { Button } from "../ui/button.tsx";

/** JSON, but with real line breaks where no backslash makes that ambiguous. Commands take both. */
function written(argument: unknown): string {
  const isPlain = typeof argument === "string" && !argument.includes("\\");
  return isPlain ? `"${argument.replaceAll('"', '\\"')}"` : JSON.stringify(argument);
}

/** Runs the tool that made a value once more, with changed SQL, as a turn of its own. */
export function SqlEditor({ value, sql: original }: { value: Value; sql: string }) {
  const [sql, setSql] = useState(original.trim());
  const busy = useThread(isRunning);

  function run(): void {
    const given = Object.entries({ ...value.origin.arguments, sql });
    const words = given.map(([name, argument]) => `${name}=${written(argument)}`);
    void sendMessage(`/${value.tool} ${words.join(" ")}`);
  }

  return (
    <div className="sql-editor">
      <textarea
        className="input"
        aria-label="SQL"
        spellCheck={false}
        value={sql}
        onChange={({ target }) => setSql(target.value)}
        onKeyDown={({ key, metaKey, ctrlKey }) => key === "Enter" && (metaKey || ctrlKey) && run()}
      />
      <Button variant="primary" icon={Play} disabled={busy || !sql.trim()} onClick={run}>
        Run
      </Button>
    </div>
  );
}
