import { MISSING, SPELLINGS, type Spelling, UNIT } from "./spellings.ts";

export interface Trial {
  spelling: Spelling;
  misfits: number;
  firstMisfit?: string;
}

/** After this many misfits, a spelling that most cells contradict is no longer tried. */
const PATIENCE = 200;

/** What every cell of a column has in common, learnt as they stream past. */
export class ColumnProfile {
  /** Cells that hold something other than a mark for "missing". */
  filled = 0;
  trials: Trial[] = SPELLINGS.map((spelling) => ({ spelling, misfits: 0 }));
  /** Such as "n/a", with how often each was seen. */
  readonly missing = new Map<string, number>();
  readonly units = new Set<string>();
  readonly has = { ".": false, ",": false, ":": false, exponent: false };

  see(cell: string): void {
    if (cell.length <= 10 && MISSING.test(cell)) {
      this.missing.set(cell, (this.missing.get(cell) ?? 0) + 1);
      return;
    }
    this.filled++;
    if (this.trials.length === 0) return;
    for (const trial of this.trials) {
      if (trial.spelling.fits(cell)) continue;
      trial.firstMisfit ??= cell;
      if (++trial.misfits > PATIENCE && trial.misfits > this.filled / 2) {
        this.trials = this.trials.filter((other) => other !== trial);
      }
    }
    const { has } = this;
    has["."] ||= cell.includes(".");
    has[","] ||= cell.includes(",");
    has[":"] ||= cell.includes(":");
    has.exponent ||= /\de/i.test(cell);
    const unit = UNIT.exec(cell)?.[0];
    if (unit) this.units.add(unit);
  }

  /** The file itself says that this is text, so "12" is not a number. Dates have no other form. */
  seeText(cell: string): void {
    if (this.trials[0]?.spelling.kind !== "date" && !MISSING.test(cell)) {
      this.trials = this.trials.filter(({ spelling }) => spelling.kind === "date");
    }
    this.see(cell);
  }

  /** The spellings that every cell fits, simplest first. */
  fitting(): Spelling[] {
    if (this.filled === 0) return [];
    return this.trials.filter(({ misfits }) => misfits === 0).map(({ spelling }) => spelling);
  }
}
