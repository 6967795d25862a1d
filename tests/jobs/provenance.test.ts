import { afterAll, expect, it } from "vitest";
import { useApp } from "../support/app.ts";
import { RELEASE, startFakeOverture } from "../support/fake-overture.ts";
import { overtureFile } from "../support/overture-files.ts";
import { expectSameReplay } from "../support/replay.ts";
import { CAFES, findCafes, RENTS } from "../support/replay-fixture.ts";
import { calling, useScriptedModel } from "../support/scripted-app.ts";

const overture = await startFakeOverture({ place: [await overtureFile("place", CAFES)] });
const model = useScriptedModel();
const app = useApp(() => ({ ...model.env, ...overture.env }));
afterAll(() => overture.close());

it("where a figure is from, then its rows, then the method note", async () => {
  const thread = app.thread();
  await thread.upload("rents.csv", RENTS);
  await findCafes(thread, model);
  const sql = "SELECT name, distance_m\nFROM places_1\nWHERE distance_m < 350 -- ``` <b>";
  model.script(calling("query", { sql }), "That leaves {{3 | count(*) FROM rows_1}} cafes.");
  await thread.ask("Only those within 350 m");

  const { messages } = await thread.read();
  const { claims } = messages.findLast(
    ({ activityType }) => activityType === "answer.grounding",
  ).content;
  const { source } = claims.find(({ text }) => text === "3");
  expect((await thread.rows(source.name)).map(({ name }) => name)).toEqual([
    "Anchor",
    "Bluebird",
    "Copper Kettle",
  ]);

  const asked = model.requests.length;
  const note = await (await app.request(`${thread.path}/method?value=${source.name}`)).text();
  expect(note).toContain(`**Overture places**, release ${RELEASE}. Licence: CDLA-Permissive-2.0`);
  expect(note).toContain("Places marked as closed are left out");
  expect(note).toMatch(
    /1\. Looked up “Harbour Music Hall”.*2\. .*buffer km 0\.5.*3\. Searched for “cafes”.*looked for.*coffee_shop/s,
  );
  expect(note).toContain(
    `4. Ran a query, giving \`rows_1\` (3 rows).\n   \n   \`\`\`\`sql\n   ${sql.replaceAll("\n", "\n   ")}\n   \`\`\`\``,
  );
  expect(note).not.toContain("rents");
  expect(await (await app.request(`${thread.path}/method`)).text()).toContain(
    "Read the file “rents.csv”",
  );

  await expectSameReplay(app, thread);
  expect(model.requests).toHaveLength(asked);
});
