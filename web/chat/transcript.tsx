import { useMemo, useState } from "react";
import { count } from "../../src/base/text.ts";
import type { Claim } from "../../src/wire/claims.ts";
import { currentThread, useThread } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { OpenClaim } from "./claims.tsx";
import { Turn } from "./turn.tsx";

/** A long thread opens on its last turns, and shows more when asked. */
const TURNS_AT_ONCE = 20;

function open(claim: Claim): void {
  currentThread().set({ inspected: { claim }, pane: "panel" });
}

export function Transcript() {
  const turns = useThread((state) => state.turns);
  const [hidden, setHidden] = useState(Math.max(turns.length - TURNS_AT_ONCE, 0));
  const more = Math.min(hidden, TURNS_AT_ONCE * 2);
  const opened = useThread(({ inspected }) => inspected?.claim);
  const claims = useMemo(() => ({ opened, open }), [opened]);
  return (
    <OpenClaim value={claims}>
      {hidden > 0 && (
        <Button onClick={() => setHidden(hidden - more)}>Show {count(more, "earlier turn")}</Button>
      )}
      {turns.slice(hidden).map((turn) => (
        <Turn key={turn.runId} turn={turn} isLast={turn === turns.at(-1)} />
      ))}
    </OpenClaim>
  );
}
