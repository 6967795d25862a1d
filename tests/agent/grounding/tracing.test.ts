import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { useApp } from "../../support/app.ts";
import { MUSEUM, placesFixture } from "../../support/places-fixture.ts";
import { calling, useScriptedModel } from "../../support/scripted-app.ts";

const model = useScriptedModel();
const app = useApp(async () => ({ ...model.env, OVERTURE_PLACES: await placesFixture() }));

const DISTRICTS = `district,area_ha,renters,evictions,income_2019,income_2023
Alfama,1306617.8,4820,12,41250,45375
Belém,2400.5,9100,7,52000,50960
Campo de Ourique,165.2,15300,31,61800,66100
Santa Clara,336,2210,0,28750,30120`;

/** The claims of an answer given on a branch of `thread`, as "status text". */
async function claimsOf(thread, answer, question = "Tell me.") {
  const { threadId } = await app.json(`${thread.path}/branches`, {
    json: { turns: (await thread.turns()).length },
  });
  model.respondWith(() => answer);
  const [{ claims }] = (await app.thread(threadId).ask(question)).activities("answer.grounding");
  for (const { text, start, end } of claims) expect(answer.slice(start, end)).toBe(text);
  return claims;
}

/** In `marked`, ⟦this⟧ is unsupported and nothing else is. */
const flagging = (threadOf) => async (marked) => {
  const claims = await claimsOf(threadOf(), marked.replace(/[⟦⟧]/g, ""));
  const expected = [...marked.matchAll(/⟦(.*?)⟧/g)].map(([, text]) => text);
  expect(claims.filter(({ status }) => status === "unsupported").map(({ text }) => text)).toEqual(
    expected,
  );
  expect(claims.length).toBeGreaterThan(0);
};

describe("over an uploaded table", () => {
  let thread;
  beforeAll(async () => {
    thread = app.thread();
    await thread.upload("districts.csv", DISTRICTS);
    await thread.call("query", {
      sql: "SELECT district, round(evictions / renters * 1000, 2) AS evictions_per_1000 FROM districts",
    });
  });

  test.each([
    "Alfama covers 1,306,617.8 ha, or about 1.3 million hectares, which is 13,066 km².",
    "Alfama umfasst 1.306.617,8 ha.",
    "Alfama couvre 1 306 618 ha.",
    "Alfama covers ⟦1,306,617.8 km²⟧.",
    "Alfama covers ⟦1,360,617.8 ha⟧.",
    "Alfama covers ⟦1.4 million ha⟧.",
    "Alfama had 12 evictions and Belém had 7.",
    "Alfama had ⟦7⟧ evictions and Belém had ⟦12⟧.",
    "There were 12 evictions in Alfama and 7 in Belem.",
    "Alfama (12) had more evictions than Belém (7).",
    "Alfama and Belém had 12 and 7 evictions respectively.",
    "Campo de Ourique leads, with 31 evictions. It has 15,300 renters.",
    "Campo de Ourique has ⟦15,300⟧ evictions.",
    "Alfama's income in 2023 was €45,375, up 10% from 2019.",
    "Alfama's income in 2023 was €⟦41,250⟧.",
    "In all there were 50 evictions among 31,430 renters in 4 districts.",
    "In all there were ⟦52⟧ evictions.",
    "Alfama had 5 more evictions than Belém.",
    "Alfama had ⟦6⟧ more evictions than Belém.",
    "Campo de Ourique accounts for 62% of evictions.",
    "Campo de Ourique accounts for ⟦66%⟧ of evictions.",
    "Alfama had 2.5 evictions per 1,000 renters.",
    "Alfama had ⟦2.5⟧ evictions per 100 renters.",
    "Belém has roughly 9,000 renters, and Santa Clara over 2,200.",
    "The top 3:\n1. **Campo de Ourique** – 31\n2. **Alfama** – 12\n3. **Belém** – 7",
    "The top 3:\n1. **Campo de Ourique** – 31\n2. **⟦Bairro Alto⟧** – ⟦12⟧",
    "| District | Renters | Area (ha) |\n|---|---|---|\n| Belém | 9,100 | 2,400.5 |\n| Santa Clara | ⟦336⟧ | 336 |",
  ])(
    "%s",
    flagging(() => thread),
  );

  test("a figure leads to its cell, and a step to its operands", async () => {
    const claims = await claimsOf(thread, "Belém has 9,100 renters, 4,280 more than Alfama.");
    expect(claims.filter(({ text }) => /\d/.test(text))).toMatchObject([
      { status: "supported", source: { name: "districts", column: "renters", rows: [1] } },
      {
        status: "derived",
        source: { name: "districts", rows: [1, 0], how: expect.stringMatching(/9,100.* − 4,820/) },
      },
    ]);
  });

  test("a source says how to read its figure again", async () => {
    const claims = await claimsOf(
      thread,
      "Belém covers 24 km². The 4 districts had 50 evictions in all.",
    );
    expect(claims.flatMap(({ source }) => source.reading ?? [])).toEqual([
      { step: "cell", subset: { column: "district", label: "Belém" }, value: 2400.5 },
      { step: "count", value: 4 },
      { step: "sum", value: 50 },
    ]);
  });

  test.each(["A", "\n", "Belém 12, ", "| 1 "])(
    "a long run of %j is checked to the end",
    async (piece) => {
      const claims = await claimsOf(
        thread,
        `Alfama had 13 evictions.\n${piece.repeat(19_000 / piece.length)}.`,
      );
      expect(claims.find(({ text }) => text === "13").status).toBe("unsupported");
    },
  );
});

test("a table that cannot be read costs the answer its marks, not the turn", async () => {
  const thread = app.thread();
  await thread.upload("damaged.csv", "plot,oaks\nNorth Field,731");
  const [{ hash }] = await thread.values();
  const files = await readdir(app.env.DATA_DIR, { recursive: true });
  await writeFile(
    join(
      app.env.DATA_DIR,
      files.find((file) => file.includes(hash.slice(-40))),
    ),
    "damaged",
  );
  model.script("North Field has 731 oaks.");
  const { last, activities } = await thread.ask("How many oaks?");
  expect(last.type).toBe("RUN_FINISHED");
  expect(activities("answer.grounding")).toMatchObject([
    { claims: [], display: "This answer could not be checked" },
  ]);
});

describe("over a count and its recount", () => {
  let thread;
  beforeAll(async () => {
    thread = app.thread();
    await thread.ask(
      `/get_place place_name="${MUSEUM.name}"\n/get_search_area place=@state:place\n/places_within_area category=hospital area=@state:search_area`,
    );
    await thread.call("query", { sql: "SELECT name FROM places_1 WHERE duplicate_of IS NULL" });
  });

  test.each([
    "Overture lists 5 hospitals. 2 are likely duplicates (the same name within 100 m), which leaves 3.",
    "Overture lists ⟦6⟧ hospitals, or 3 without duplicates.",
  ])(
    "%s",
    flagging(() => thread),
  );

  test("a figure that the user asks about leads to its rows and their query", async () => {
    const [claim] = await claimsOf(
      thread,
      "The 3 is the number of hospitals left.",
      'Where is that "3" from?',
    );
    expect(claim).toMatchObject({
      text: "3",
      source: { name: "rows_1", reading: { step: "count" } },
    });
  });
});

describe("over a search for places", () => {
  let thread;
  beforeAll(async () => {
    thread = app.thread();
    await thread.ask(
      `/get_place place_name="${MUSEUM.name}"\n/get_search_area place=@state:place\n/places_within_area category=cafe area=@state:search_area`,
    );
  });

  test.each([
    "There are 14 cafes within 250 m: 6 cafes and 8 coffee shops. The nearest is Cafe 5, 12 m away.",
    "I found fourteen cafes within a 0.25 km radius of the museum at 151 3rd St. Two caveats apply.",
    "There are ⟦10⟧ cafes within 250 m.",
    "There are ⟦14⟧ cafes within ⟦800 m⟧.",
    "There are 14 cafes and ⟦8⟧ restaurants.",
    "Coffee shops make up 57% of the 14.",
    "The nearest is Cafe 5, ⟦30 m⟧ away.",
    "The nearest is Cafe 5, ⟦12 km⟧ away.",
    "Starbucks is about 660 feet away.",
    "The nearest are Cafe 5, Roastery A and ⟦Blue Bottle Coffee⟧.",
    "- Cafe 5 (12 m)\n- Roastery A (30 m)\n- Peet's on Mission (235 m)\n\nSource: Overture Maps.",
    "The 14 cafes are from release ⟦2024-03-12.0⟧.",
  ])(
    "%s",
    flagging(() => thread),
  );

  test("what only repeats the question is no claim", async () => {
    expect(
      await claimsOf(
        thread,
        "I cannot say which are open for 75 minutes within 900 m.",
        "Open 75 minutes, within 900 m?",
      ),
    ).toEqual([]);
  });

  test("an answer gets one chance to be mended, and cites the calls behind it", async () => {
    model.script(
      "There are 37 cafes.",
      calling("query", { sql: "SELECT count(*) AS branded FROM places_1 WHERE brand IS NOT NULL" }),
      "Of 14 cafes, 2 are branded and 37 are shut.",
    );
    const { activities, texts, calls } = await thread.ask("How many?");
    expect(model.requests).toHaveLength(3);
    expect(model.requests[1].messages.at(-1).content).toContain('supports "37"');
    expect(texts).toHaveLength(2);
    expect(activities("answer.grounding")[1].claims.map(({ status }) => status)).toEqual([
      "supported",
      "supported",
      "unsupported",
    ]);
    const values = await thread.values();
    expect(activities("answer.citations").at(-1).ids).toEqual(
      values.map(({ origin }) => origin.callId),
    );
    expect(values.at(-1).origin.callId).toBe(calls[0].id);
  });

  test("a model that fails while mending leaves its marked answer", async () => {
    model.script("There are 37 cafes.", { status: 400, body: { error: { message: "no" } } });
    const { last, answer } = await thread.ask("How many?");
    expect([last.type, answer]).toEqual(["RUN_FINISHED", "There are 37 cafes."]);
  });
});

describe("a number that the model typed", () => {
  test.each([
    [["SELECT 48200 AS renters"], false],
    [["SELECT '48200'::INT AS renters FROM t"], false],
    [["SELECT 48000 + 200 AS renters FROM t"], false],
    [["SELECT n + 48198 AS renters FROM t"], false],
    [["SELECT n * 24100 AS renters FROM t"], false],
    [["SELECT greatest(n, 48200) AS renters FROM t"], false],
    [["SELECT CASE WHEN n > 0 THEN 48200 END AS renters FROM t"], false],
    [["WITH v(renters) AS (VALUES (48200)) SELECT v.* FROM t, v"], false],
    [["SELECT count(*) AS renters FROM range(48200)"], false],
    [["SELECT n AS renters FROM t WHERE false UNION ALL SELECT 48200"], false],
    [
      [
        "SELECT n, 24100 AS half FROM t",
        "SELECT * RENAME (half AS h) FROM rows_1",
        "SELECT sum(h * n) AS renters FROM rows_2",
      ],
      false,
    ],
    [["SELECT round(real_renters * 1000 / 1000, 2) AS renters FROM t WHERE n < 37"], true],
    [
      [
        "SELECT 5 AS typed, real_renters FROM t",
        "SELECT coalesce(max(real_renters), 0) AS renters FROM rows_1",
      ],
      true,
    ],
  ])("%j is traced: %s", async (queries, isTraced) => {
    const thread = app.thread();
    await thread.upload("t.csv", `n,real_renters\n2,${isTraced ? 48200 : 5}`);
    for (const sql of queries) await thread.call("query", { sql });
    expect(await thread.rows("rows")).toEqual([{ renters: 48200 }]);
    const [claim] = await claimsOf(thread, "There are 48,200 renters.");
    expect([claim.status, claim.source?.name]).toEqual(
      isTraced ? ["supported", `rows_${queries.length}`] : ["unsupported", undefined],
    );
  });
});

describe("over a large table", () => {
  let thread;
  beforeAll(async () => {
    thread = app.thread();
    const rows = Array.from(
      { length: 5000 },
      (_, index) => `Tract T${index},${index % 2 ? "North" : "South"},${index + 1}`,
    );
    await thread.upload("tracts.csv", ["tract,side,trees", ...rows].join("\n"));
    await thread.call("inspect_state", { key: "tracts" });
  });

  test.each([
    "Tract T4000 has 4,001 trees.",
    "Tract T4000 has ⟦4,002⟧ trees.",
    "There are ⟦137⟧ trees.",
    "The 5,000 tracts have 12,502,500 trees in total, and 2,500 are in the North.",
  ])(
    "%s",
    flagging(() => thread),
  );
});
