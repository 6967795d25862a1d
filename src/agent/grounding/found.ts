import type { Evidence } from "./evidence.ts";
import type { Remark } from "./in-messages.ts";
import type { Sheet } from "./sheets.ts";

/** All that an answer is checked against. */
export interface Results {
  evidence: Evidence;
  sheets: Sheet[];
  remarks: Remark[];
}
