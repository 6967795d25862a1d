import type { Claim } from "../wire/claims.ts";
import { describe } from "./describe.ts";
import { type DecimalMark, type Figure, restates } from "./figures.ts";
import { judge, type Shown } from "./judge.ts";
import type { Ran } from "./run.ts";

interface Surroundings {
  mark: DecimalMark;
  /** The figures that the user has given. */
  given: Figure[];
  /** The row that its sentence names in place of its own. */
  other?: string;
  doubts: string[];
}

/** The status, reason and source of a citation whose query has run. */
export function verdictOn(
  shown: Shown,
  ran: Ran,
  around: Surroundings,
): Pick<Claim, "status" | "reason" | "source"> {
  const { fact, tables, sql, value } = ran;
  const { holds, gives } = judge(shown, ran, around.mark);
  let reason: Claim["reason"];
  if (holds === undefined) reason = "failed";
  else if (isTyped(ran)) reason = "not_data";
  else if (!holds) reason = "contradicted";
  else if (around.other) reason = "other_row";

  const [first] = tables.flatMap(({ lineage }) => lineage[0] ?? []);
  const constants = fact.uses.flatMap((use) =>
    typeof use.value === "number" && (use.as === "operand" || use.as === "filter") ? use.value : [],
  );
  const isUsers = (constant: number) => around.given.some((figure) => restates(figure, constant));
  return {
    status: reason ? "unsupported" : fact.kind === "worked" ? "derived" : "supported",
    reason,
    source: {
      name: first?.name,
      toolCallId: first?.origin.type === "call" ? first.origin.callId : undefined,
      column: fact.uses.find((use) => use.as === "column" && !use.isInherited)?.place?.column,
      how: describe(ran),
      sql,
      value,
      gives,
      assumptions: [...new Set(constants)].map((each) => ({
        value: each,
        from: isUsers(each) ? "user" : "model",
      })),
      doubts: [...new Set([...around.doubts, ...tables.flatMap(({ doubts }) => doubts)])],
    },
  };
}

/** Also when a literal went through arithmetic and came out as it went in: 999 + n - n. */
function isTyped({ fact, value }: Ran): boolean {
  const isOperand = fact.uses.some((use) => use.as === "operand" && use.value === value);
  // A share can be exactly 100, and a score exactly one of its weights.
  const isFair = Number(value) < 1 || Math.log10(Number(value)) % 1 === 0;
  return !fact.readsData || fact.isTyped || (isOperand && !isFair);
}
