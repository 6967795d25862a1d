import { describe, expect, it } from "vitest";
import { lacks } from "../../support/needs.ts";
import { readAnswers } from "./answers/read.ts";
import { checkAnswers, score } from "./answers/score.ts";

describe.skipIf(lacks("shared", "spatial"))("on answers over real files", () => {
  it("flags at least 95% of seeded errors and at most 3% of sound figures", async () => {
    const answers = readAnswers("main");
    expect(answers.length).toBeGreaterThanOrEqual(300);
    const { errorsFlagged, soundFlagged, summary } = score(await checkAnswers(answers));
    expect(errorsFlagged, summary).toBeGreaterThanOrEqual(0.95);
    expect(soundFlagged, summary).toBeLessThanOrEqual(0.03);
  }, 300_000);
});
