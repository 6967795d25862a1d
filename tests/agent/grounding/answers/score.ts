// Scores the answer checker: `npx tsx tests/agent/grounding/answers/score.ts [set...]`.
import { readAnswers } from "./read.ts";
import { SCENES } from "./scenes.ts";
import { startStage } from "./stage.ts";

const isFlagged = ({ status }) => status === "unsupported";

/** Each answer, with the claims of the first check that the app made of it. */
export async function checkAnswers(answers) {
  const stage = await startStage();
  try {
    const checked = [];
    for (const scene of new Set(answers.map((answer) => answer.scene))) {
      const thread = await stage.prepare(SCENES[scene]);
      for (const answer of answers.filter((each) => each.scene === scene)) {
        const claims = await stage.claimsOf(thread, SCENES[scene], answer.text);
        checked.push({ ...answer, claims });
      }
    }
    return checked;
  } finally {
    await stage.close();
  }
}

/**
 * An error is caught only by a flag on the seeded span. Every flag in a sound answer is a false
 * alarm, on a name too, but only claims with a digit count as sound figures: neither names nor
 * numerals that the checker passes over can pad the denominator.
 */
export function score(checked) {
  const seeded = checked.filter(({ error }) => error);
  const sound = checked.filter(({ error }) => !error);
  const missed = seeded.filter(
    ({ claims, error }) =>
      !claims.some(
        (claim) => isFlagged(claim) && claim.start < error.end && claim.end > error.start,
      ),
  );
  const alarmed = sound.filter(({ claims }) => claims.some(isFlagged));
  const claims = sound.flatMap((answer) => answer.claims);
  const figures = claims.filter(({ text }) => /\d/.test(text)).length;
  const alarms = claims.filter(isFlagged).length;
  return {
    missed,
    alarmed,
    errorsFlagged: 1 - missed.length / seeded.length,
    soundFlagged: alarms / figures,
    summary: [
      `${seeded.length - missed.length} of ${seeded.length} seeded errors flagged`,
      `${alarms} flags on ${figures} sound figures`,
      `${alarmed.length} of ${sound.length} sound answers with a flag`,
    ].join("; "),
  };
}

export function describeFaults({ missed, alarmed }) {
  const misses = missed.map(({ scene, text, error: { kind, start, end }, claims }) => {
    const how = claims.find((claim) => claim.start < end && claim.end > start)?.source?.how;
    return `Missed (${scene}, ${kind}) "${text.slice(start, end)}": ${how ?? "not a claim"}\n  ${JSON.stringify(text)}`;
  });
  const alarms = alarmed.map(({ scene, text, claims }) => {
    const flagged = claims.filter(isFlagged).map((claim) => `"${claim.text}"`);
    return `False alarm (${scene}) ${flagged.join(", ")}\n  ${JSON.stringify(text)}`;
  });
  return [...misses, ...alarms].join("\n");
}

if (process.argv[1] === import.meta.filename) {
  for (const set of process.argv.length > 2 ? process.argv.slice(2) : ["main"]) {
    const result = score(await checkAnswers(readAnswers(set)));
    console.log(`${describeFaults(result)}\n${set}: ${result.summary}`);
  }
}
