// Gives saved answers again, as they were and with one alteration in each: tsx score.ts [answers.json]
import { readFileSync } from "node:fs";
import { withCitations } from "../../../src/transcript/passages.ts";
import { sharedData } from "../../support/needs.ts";
import { REFERENCE, startStage } from "../stage.ts";

const played = JSON.parse(readFileSync(process.argv[2] ?? `${import.meta.dirname}/answers.json`));
const stage = await startStage({ model: REFERENCE });
const FLIPPED = { ">": "<=", ">=": "<", "<": ">=", "<=": ">" };
const COMPARISON = /(?<=\s)[<>]=?(?=\s)/;

async function give(thread, question, calls, answer) {
  stage.scripted.reset();
  const made = calls.filter(({ name }) => name !== "ask_user");
  stage.scripted.script(...made.map((call) => ({ calls: [call] })));
  stage.scripted.respondWith(answer);
  const turn = await thread.ask(question);
  return { text: turn.answer, claims: turn.activities("answer.grounding").at(-1).claims };
}

/** One digit of a figure moved by one, or a comparison turned round in its word and its query. */
function alter({ text, source }, turn) {
  if (source.value === true) {
    const sql = source.sql.replace(COMPARISON, (sign) => FLIPPED[sign]);
    return `{{not ${text} | ${sql}}}`;
  }
  const digits = [...text.matchAll(/[1-9]/g)];
  const { 0: digit, index } = digits[turn % digits.length];
  const moved = digit === "9" ? 8 : Number(digit) + 1;
  return `{{${text.slice(0, index)}${moved}${text.slice(index + 1)} | ${source.sql}}}`;
}

const isAlterable = ({ text, reason, source }) =>
  !reason &&
  (source.value === true
    ? COMPARISON.test(source.sql.split(/ FROM /i)[0])
    : typeof source.value === "number" && /[1-9]/.test(text));

const tally = { answers: 0, figures: 0, flagged: 0, altered: 0, caught: 0 };
try {
  for (const { file, turns } of played) {
    const thread = stage.thread();
    await thread.upload(sharedData(file));
    for (const { question, calls, answer } of turns) {
      const { text, claims } = await give(thread, question, calls, answer);
      const flagged = claims.filter(({ reason }) => reason);
      for (const claim of flagged) console.log(`${claim.reason}: “${claim.text}” in “${question}”`);
      tally.answers++;
      tally.figures += claims.length;
      tally.flagged += flagged.length;

      const candidates = claims.filter(isAlterable);
      const chosen = candidates[(tally.answers * 7) % candidates.length];
      if (!chosen) continue;
      const part = (from, to) =>
        withCitations({
          text: text.slice(from, to),
          claims: claims
            .filter(({ start, end }) => start >= from && end <= to)
            .map((claim) => ({ ...claim, start: claim.start - from, end: claim.end - from })),
        });
      const altered = alter(chosen, tally.answers);
      const written = part(0, chosen.start) + altered + part(chosen.end, text.length);
      const again = await give(thread, "Say that again.", [], written);
      const isCaught = again.claims.some(({ start, reason }) => start === chosen.start && reason);
      if (!isCaught) console.log(`missed: ${altered} in “${question}”`);
      tally.altered++;
      tally.caught += Number(isCaught);
    }
  }
  console.table([tally]);
} finally {
  await stage.close();
}
