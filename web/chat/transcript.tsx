import { useState } from "react";
import { count } from "../../src/base/text.ts";
import { useThread } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { Turn } from "./turn.tsx";

/** A long thread opens on its last turns, and shows more when asked. */
const TURNS_AT_ONCE = 20;

export function Transcript() {
  const turns = useThread((state) => state.turns);
  const [hidden, setHidden] = useState(Math.max(turns.length - TURNS_AT_ONCE, 0));
  const more = Math.min(hidden, TURNS_AT_ONCE * 2);
  return (
    <>
      {hidden > 0 && (
        <Button onClick={() => setHidden(hidden - more)}>Show {count(more, "earlier turn")}</Button>
      )}
      {turns.slice(hidden).map((turn) => (
        <Turn key={turn.runId} turn={turn} isLast={turn === turns.at(-1)} />
      ))}
    </>
  );
}
