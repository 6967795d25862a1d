import { CircleCheck, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { count } from "../../src/base/text.ts";
import type { Claim } from "../../src/wire/claims.ts";
import { currentThread, useThread } from "../threads/current.ts";
import { isMappable } from "../values/shape.ts";
import "./claims.css";

/** Past this, lighting every row of a layer tells the eye nothing. */
const MAX_LIT_ROWS = 5000;

export function describeClaim({ status, source }: Claim): string {
  if (status === "unsupported" || !source) return "Not found in this conversation's data";
  return `${status === "derived" ? "Worked out from data" : "Traced to data"}: ${source.how}`;
}

/** Opens the rows behind a figure, and lights them on the map. */
function trace(claim: Claim): void {
  const { name, rows } = claim.source ?? {};
  const value = currentThread().value(name);
  const total = value?.table?.rows ?? 0;
  const all = total <= MAX_LIT_ROWS ? [...Array(total).keys()] : [];
  currentThread().set({ inspected: { name: value?.name, claim } });
  currentThread().select(value ? { name: value.name, rows: rows ?? all } : null);
  currentThread().showPane("panel");
  if (!value || !isMappable(value)) return;
  currentThread().viewTurn(null);
  if (rows) currentThread().showRows(value, rows);
  else currentThread().map.show(value);
}

export function ClaimMark({ claim, children }: { claim: Claim; children: ReactNode }) {
  const isOpen = useThread(({ inspected }) => inspected?.claim === claim);
  return (
    <button
      type="button"
      className="claim"
      data-status={claim.status}
      aria-current={isOpen}
      title={describeClaim(claim)}
      onClick={() => trace(claim)}
    >
      {children}
    </button>
  );
}

/** One line under an answer: how much of it was found in the data. */
export function ClaimTally({ claims }: { claims: Claim[] }) {
  if (claims.length === 0) return null;
  const untraced = claims.filter(({ status }) => status === "unsupported").length;
  return (
    <p className="claim-tally" data-untraced={untraced > 0}>
      {untraced > 0 ? <TriangleAlert /> : <CircleCheck />}
      {untraced > 0
        ? `${untraced} of ${count(claims.length, "fact")} not traced to data`
        : `${count(claims.length, "fact")} traced to data`}
    </p>
  );
}
