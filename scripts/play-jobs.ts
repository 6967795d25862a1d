// Does the evaluation's jobs in the page, on a wide screen and on a phone, and saves a sheet of
// pictures, light and dark, for each moment worth a look. The model is each job's reference.
// Run: npx tsx scripts/play-jobs.ts [job numbers]
import { mkdir } from "node:fs/promises";
import { packagePath } from "../src/base/package.ts";
import { replies } from "../tests/eval/reference.ts";
import { loadScenarios } from "../tests/eval/scenarios.ts";
import { REFERENCE, startStage } from "../tests/eval/stage.ts";
import { accessibilityFaults, ask, PHONE, startBrowser } from "../tests/support/browser.ts";
import { BY_HAND, SITES } from "./jobs/by-hand.ts";
import { saveSheet, takePictures } from "./jobs/pictures.ts";
import { userAt } from "./jobs/user.ts";

const FOLDER = packagePath(".eval/pictures");
const SCREENS = [
  { viewport: { width: 1280, height: 800 } },
  { viewport: PHONE, hasTouch: true, isMobile: true },
];

const numberOf = ({ id }) => Number(id.match(/\d+/)[0]);
const wanted = process.argv.slice(2).map(Number);
const scenarios = (await loadScenarios()).filter(({ kind }) => kind === "jobs");
const jobs = [...scenarios, SITES].filter(
  (job) => wanted.length === 0 || wanted.includes(numberOf(job)),
);

async function play(job, page, look) {
  const user = userAt(page, look);
  const { before = [], after } = BY_HAND[numberOf(job)] ?? {};
  for (const [name, content] of Object.entries(job.files ?? {}))
    await user.attach(name, await content);
  for (const [at, { say, reference }] of job.turns.entries()) {
    await before[at]?.(user);
    stage.scripted.reset();
    stage.scripted.script(...replies(reference));
    stage.scripted.respondWith(replies(reference).at(-1));
    await user.turnTo("Chat");
    await ask(page, say);
  }
  await after?.(user);
  await look("end");
}

await mkdir(FOLDER, { recursive: true });
const browser = await startBrowser();
const stage = await startStage({ model: REFERENCE });
try {
  for (const job of jobs) {
    const sheets = new Map();
    const faults = new Set();
    for (const [row, screen] of SCREENS.entries()) {
      const page = await browser.open(stage.server.url, screen);
      // A first question waits for the built-in tables to be made.
      page.setDefaultTimeout(180_000);
      async function look(moment, seen = page) {
        sheets.set(moment, (sheets.get(moment) ?? [[], []]).with(row, await takePictures(seen)));
        for (const fault of await accessibilityFaults(seen)) faults.add(fault);
      }
      await play(job, page, look).catch((error) => faults.add(error.message) && look("stuck"));
      await browser.closePages().catch((error) => faults.add(error.message));
    }
    for (const [moment, rows] of sheets)
      await saveSheet(rows, `${FOLDER}/${job.id.split("/")[1]}-${moment}.png`);
    console.log(
      `${job.id}: ${[...sheets.keys()].join(", ")}`,
      ...[...faults].map((it) => `\n  ${it}`),
    );
    if (faults.size > 0) process.exitCode = 1;
  }
  console.log(`The sheets are in ${FOLDER}.`);
} finally {
  await Promise.all([browser.close(), stage.close()]);
}
