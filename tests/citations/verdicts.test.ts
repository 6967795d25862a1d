import { beforeAll, describe, expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { answer, verdicts } from "../support/claims.ts";
import { MUSEUM, placesFixture } from "../support/places-fixture.ts";
import { calling, PROBE, useScriptedModel, watch } from "../support/scripted-app.ts";

const model = useScriptedModel();
const app = useApp(async () => ({
  ...model.env,
  ...PROBE,
  OVERTURE_PLACES: await placesFixture(),
}));

const FARMS = `district,state,farms,area_ha,rent_2020,rent_2025,share_pct,wells,surveyed,year
Arvik,TX,412,1306617.8,800,1000,41.5,3,2024-03-05,2023
Belmar,TX,300,2400.5,1000,900,30.5,,2023-11-20,2021
São Brás,OK,97,165.2,500,550,9.5,4,2022-01-31,2019
West Belmar,OK,191,336,700,750,18.5,1,2021-07-14,2018
Studio 54,NM,250,80,600,600,0,2,2020-02-29,2017`;

const of = (district, column) => `${column} FROM farms WHERE district = '${district}'`;
let thread;
const ask = (written, question) => answer(model, thread, written, question);

beforeAll(async () => {
  thread = app.thread();
  await thread.upload("farms.csv", FARMS);
  await thread.upload("sums.csv", "gdp_mio,cases_per_million\n412,9\n300,7");
});

describe("a verdict", () => {
  test.each([
    ["There are {{5 | count(*) FROM farms}} districts.", "5 supported"],
    [`Arvik has {{412 | SELECT ${of("Arvik", "farms")}}}.`, "412 supported"],
    ["In all {{1,250 | sum(farms) FROM farms}}.", "1,250 derived"],
    // Rounding: half a unit of the last digit, while two significant digits remain.
    [
      "{{1,300 | sum(farms) FROM farms}}; {{1,200 | sum(farms) FROM farms}}; {{1,000 | sum(farms) FROM farms}}",
      "1,300 derived",
      "1,200 derived",
      "1,000 contradicted",
    ],
    [
      "{{410 | max(farms) FROM farms}}; {{400 | max(farms) FROM farms}}; {{412.4 | max(farms) FROM farms}}",
      "410 supported",
      "400 contradicted",
      "412.4 contradicted",
    ],
    ["{{2020 | max(year) FROM farms}}", "2020 contradicted"],
    // Units, scale words, signs and shares, inside the braces or beside them.
    ["{{about 1.3 million ha | max(area_ha) FROM farms}}", "about 1.3 million ha supported"],
    [
      "{{13,066 | max(area_ha) FROM farms}} km², not {{1,306,618 | max(area_ha) FROM farms}} km²",
      "13,066 km² supported",
      "1,306,618 km² contradicted",
    ],
    ["{{80 m | min(area_ha) FROM farms}}", "80 m contradicted"],
    ["{{412 | max(farms) FROM farms}} million", "412 million contradicted"],
    ["**{{412 | max(farms) FROM farms}}** thousand", "412** thousand contradicted"],
    ["1{{412 | max(farms) FROM farms}}", "1412 contradicted"],
    ["-{{412 | max(farms) FROM farms}}", "-412 contradicted"],
    [
      "{{97 | min(farms) FROM farms}}-{{412 | max(farms) FROM farms}}",
      "97 supported",
      "412 supported",
    ],
    [
      "{{33 | max(farms) / sum(farms) FROM farms}}% and {{41.5% | max(share_pct) FROM farms}}",
      "33% derived",
      "41.5% supported",
    ],
    [`Belmar fell {{10% | ${of("Belmar", "1 - rent_2025 / rent_2020")}}}.`, "10% derived"],
    [`Belmar rose {{10% | ${of("Belmar", "rent_2025 / rent_2020 - 1")}}}.`, "10% contradicted"],
    [
      "Tem {{1,3 milhões de hectares | max(area_ha) FROM farms}} e {{1.250 | sum(farms) FROM farms}}.",
      "1,3 milhões de hectares supported",
      "1.250 derived",
    ],
    [
      "{{41.5% | max(share_pct) FROM farms}}, {{9.5% | min(share_pct) FILTER (farms < 99) FROM farms}}, {{1.250 | sum(farms) FROM farms}}",
      "41.5% supported",
      "9.5% supported",
      "1.250 contradicted",
    ],
    // Ranks and directions.
    [
      "{{Arvik | arg_max(district, farms) FROM farms}}; {{Belmar | arg_max(district, farms) FROM farms}}",
      "Arvik supported",
      "Belmar contradicted",
    ],
    ["{{SAO BRAS | arg_min(district, farms) FROM farms}}", "SAO BRAS supported"],
    ["{{315 | min(farms) - max(farms) FROM farms}} more", "315 contradicted"],
    [
      "{{rose | avg(rent_2025) > avg(rent_2020) FROM farms}}; {{fell | avg(rent_2025) < avg(rent_2020) FROM farms}}",
      "rose derived",
      "fell contradicted",
    ],
    [
      "{{over 1,000 | sum(farms) > 1000 FROM farms}}; {{over 9,000 | sum(farms) > 1000 FROM farms}}",
      "over 1,000 derived",
      "over 9,000 contradicted",
    ],
    [
      "{{5 March 2024 | max(surveyed) FROM farms}}; {{março de 2024 | max(surveyed) FROM farms}}; {{May 2024 | max(surveyed) FROM farms}}",
      "5 March 2024 supported",
      "março de 2024 supported",
      "May 2024 contradicted",
    ],
    [
      "{{Brasil | name = 'Brazil' FROM natural_earth_countries WHERE iso_a2 = 'BR'}}",
      "Brasil derived",
    ],
    // What cannot be judged.
    [
      "{{5 | count(*) FROM nowhere}}; {{412 | farms FROM farms}}; {{5 | max(farms) FROM farms WHERE false}}; {{many | count(*) FROM farms}}",
      "5 failed",
      "412 failed",
      "5 failed",
      "many failed",
    ],
    [
      "{{5 | count(*) FROM read_csv('/etc/passwd')}}; {{5 | count(*) FROM overture_places}}; {{5 | count(*) FR",
      "5 failed",
      "5 failed",
      "5 failed",
    ],
    // A column in millions.
    [
      "{{412 | max(gdp_mio) FROM sums}} million; {{0.41 billion | max(gdp_mio) FROM sums}}; {{412 | max(gdp_mio) FROM sums}}; {{412 billion | max(gdp_mio) FROM sums}}; {{9 million | max(cases_per_million) FROM sums}}",
      "412 million supported",
      "0.41 billion supported",
      "412 supported",
      "412 billion contradicted",
      "9 million contradicted",
    ],
    // An interval's level. Three events have an upper limit of 8.77.
    [
      `The 95% interval ends at {{8.8 | ${of("Arvik", "rate_high(wells, 1)")}}}, unlike the 90% one.`,
      "8.8 derived",
      "90% uncited",
    ],
    [
      `Das 95-%-Intervall endet bei {{8.8 | ${of("Arvik", "rate_high(wells, 1)")}}}.`,
      "8.8 derived",
    ],
    // Rows.
    [`Arvik is {{not in OK | ${of("Arvik", "state = 'TX'")}}}.`, "not in OK derived"],
    [`Belmar is {{in Texas | ${of("Arvik", "state = 'TX'")}}}.`, "in Texas other_row"],
    [
      "{{Belmar | district = 'Arvik' FROM farms ORDER BY farms DESC LIMIT 1}} leads.",
      "Belmar other_row",
    ],
    [`Belmar has {{412 | ${of("Arvik", "farms")}}}.`, "412 other_row"],
    [`West Belmar has {{300 | ${of("Belmar", "farms")}}}.`, "300 other_row"],
    [`Belmar is next. The first has {{412 | ${of("Arvik", "farms")}}}.`, "412 supported"],
    [
      `There are {{412 | ${of("Arvik", "farms")}}} in Arvik and {{300 | ${of("Belmar", "farms")}}} in Belmar.`,
      "412 supported",
      "300 supported",
    ],
    [
      `Arvik has {{112 | (SELECT ${of("Arvik", "farms")}) - (SELECT ${of("Belmar", "farms")})}} more than Belmar.`,
      "112 derived",
    ],
    // It fails closed.
    [
      "Arvik recorded 999 last year. I can confirm there are over 999.",
      "999 uncited",
      "999 uncited",
    ],
    [
      "There were 412 murders, or 50%, in 80 m. M6.4, `77`, ٤١٢.",
      "412 uncited",
      "50% uncited",
      "80 m uncited",
      "6.4 uncited",
      "77 uncited",
      "٤١٢ uncited",
    ],
    [
      "1. Studio 54\n2. rent_2025, in 2025\n\n412. So\n\n```\n99\n```\n[it](https://a.example/31) and 54",
      "412 uncited",
      "54 uncited",
    ],
    [
      "Of the top 2 with over 200 farms, {{Belmar | district FROM farms WHERE farms > 200 ORDER BY farms DESC LIMIT 1 OFFSET 1}} is last.\n\nOver 200.",
      "2 uncited",
      "Belmar supported",
      "200 uncited",
    ],
    ["With over 200 farms:\n\n- {{3 | count(*) FROM farms WHERE farms > 200}}", "3 supported"],
  ])("%s", async (written, ...expected) => {
    expect(verdicts((await ask(written)).claims)).toEqual(expected);
  });
});

test("what was typed is not data, however many queries ago", async () => {
  await thread.call("query", {
    sql: "SELECT district, farms, 999 AS typed, if(farms > 300, 7, 8) AS class FROM farms",
  });
  await thread.call("query", { sql: "SELECT * RENAME (typed AS renamed) FROM @state:rows" });
  await thread.call("create_data_table", { data: [{ n: 999 }] });
  const typed = [
    "999",
    "'999'::INT FROM farms LIMIT 1",
    "990 + 9 FROM farms LIMIT 1",
    "999 + 0 * count(*) FROM farms",
    "999 + count(*) - count(*) FROM farms",
    "greatest(max(farms), 999) FROM farms",
    "coalesce(max(farms), 999) FROM farms WHERE false",
    "max(CASE WHEN farms > 0 THEN 999 END) FROM farms",
    "max(n) FROM farms, (VALUES (999)) v(n)",
    "count(*) FROM range(999)",
    "max(farms) FROM (SELECT farms FROM farms UNION ALL SELECT 999)",
    "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 999) SELECT max(n) FROM r",
    "max(renamed) FROM rows_2",
    "max(#3) FROM rows_2",
    "n FROM table_1",
  ];
  const written = [
    ...typed.map((sql) => `{{999 | ${sql}}}`),
    "{{most | count(*) > 9 OR true FROM farms}}",
  ];
  const { claims } = await ask(written.join("; "));
  expect(claims.map(({ reason }) => reason)).toEqual(written.map(() => "not_data"));
  const sound = await ask(
    "{{412 | coalesce(max(farms), 0) FROM rows_2}}; {{1 | count(*) FROM rows_2 WHERE class = 7}}; {{4 | sum(CASE WHEN farms > 99 THEN 1 ELSE 0 END) FROM rows_2}}",
  );
  expect(verdicts(sound.claims)).toEqual(["412 derived", "1 supported", "4 derived"]);
});

test("a score is traced, and shows whose weights it rests on", async () => {
  const sql =
    "SELECT district, round(0.6 * farms + 0.25 * rent_2025, 2) AS score FROM farms WHERE farms > 100 ORDER BY 2 DESC LIMIT 3";
  model.script(calling("query", { sql, title: "Scores" }));
  const { claims, calls, activities } = await ask(
    "With 60% on farms, Arvik scores {{497.2 | score FROM rows_3 WHERE district = 'Arvik'}}.",
    "Score them, with 60% for farms.",
  );
  expect(claims).toMatchObject([
    {
      status: "derived",
      source: {
        name: "rows_3",
        sql: "SELECT score FROM rows_3 WHERE district = 'Arvik'",
        value: 0.6 * 412 + 0.25 * 1000,
        how: "score in Scores (from farms.csv), where district is “Arvik”",
        assumptions: [
          { value: 0.6, from: "user" },
          { value: 0.25, from: "model" },
          { value: 100, from: "model" },
        ],
      },
    },
  ]);
  expect(activities("answer.citations").at(-1).ids).toEqual([calls[0].id]);
});

test("doubts stand beside a figure, and the model is told of a citation's own", async () => {
  await thread.call("guess", { records: "@state:farms", doubt: "Farms may be counted twice." });
  const { claims } = await ask(
    `{{0 | count(*) FROM farms WHERE state = 'Texas'}}; {{2.5 | avg(wells) FROM farms}};
     {{2.5 | avg(wells) FROM farms WHERE state = 'OK'}}; {{3 | count(*) FROM rows_3}}; {{824 | max(farms) * 2 FROM guessed_1}}`,
  );
  expect(claims.map(({ reason, source }) => [reason, ...source.doubts])).toEqual([
    [undefined, "No row of farms has “Texas” as its state."],
    [undefined, "wells is empty in 1 of the 5 rows behind this."],
    [undefined],
    [undefined, "The rows were cut to 3 before they were counted."],
    [undefined, "Farms may be counted twice."],
  ]);
  expect(JSON.stringify(model.requests[1].messages)).toContain("No row of farms has");
});

test("a column keeps its unit under another name", async () => {
  await thread.upload("waits.csv", "wait_m\n90");
  const { stored } = await thread.call("query", {
    sql: `SELECT min(area_ha) AS least, min(area_ha) AS least_km2, min(area_ha) / 100 AS true_km2, max(share_pct) AS most,
      (SELECT max(gdp_mio) FROM sums) AS gdp, (FROM waits) AS wait_minutes FROM farms`,
  });
  const cases = [
    ["0.8 km²", "least", "supported"],
    ["80 km²", "least", "contradicted"],
    ["80 km²", "least_km2", "contradicted"],
    ["0.8 km²", "true_km2", "derived"],
    ["41.5%", "most", "supported"],
    ["412 million", "gdp", "supported"],
    ["1.5 hours", "wait_minutes", "supported"],
  ];
  const written = cases.map(([shown, column]) => `{{${shown} | ${column} FROM ${stored.rows}}}`);
  expect(verdicts((await ask(written.join("; "))).claims)).toEqual(
    cases.map(([shown, , verdict]) => `${shown} ${verdict}`),
  );
});

test("a document is a table of one row", async () => {
  await thread.call("keep", { content: { level_m: 1500, gauge: { name: "Weir" } } });
  await thread.ask("/scatter points=3\n/measure layer=@state:points");
  const { claims } = await ask(
    "{{1.5 km | level_m FROM item_1}} at {{Weir | gauge.name FROM item_1}}, {{3 | size FROM size_1}}",
  );
  expect(verdicts(claims)).toEqual(["1.5 km supported", "Weir supported", "3 supported"]);
});

test("a figure opens the rows of its FROM and WHERE, or each table of its subqueries", async () => {
  const rowsOf = async (sql) =>
    (await app.json(`${thread.path}/citations/rows`, { json: { sql } })).parts;
  expect(
    await rowsOf(
      "SELECT avg(farms) FROM farms f WHERE f.state = 'OK' AND area_ha > 1e2 GROUP BY state",
    ),
  ).toMatchObject([
    {
      name: "farms",
      total: 2,
      rowNumbers: [2, 3],
      rows: [{ district: "São Brás" }, { farms: 191 }],
    },
  ]);
  expect(await rowsOf("SELECT (SELECT max(farms) FROM farms) - level_m FROM item_1")).toMatchObject(
    [
      { name: "farms", total: 5 },
      { total: 1, rows: [{ level_m: 1500 }] },
    ],
  );
});

describe("over a search for places", () => {
  beforeAll(async () => {
    thread = app.thread();
    await thread.ask(
      `/get_place place_name="${MUSEUM.name}"\n/get_search_area place=@state:place\n/places_within_area category=cafe area=@state:search_area`,
    );
  });
  const CAFES = "{{14 | count(*) FROM places_1}}";

  test("the radius that was searched is no claim, and any other is", async () => {
    const { claims } = await ask(
      `${CAFES} within 250 m (0.25 km) of 151 3rd St, not 800 m. I list 10.`,
    );
    expect(verdicts(claims)).toEqual(["14 supported", "800 m uncited", "10 uncited"]);
    expect(claims[0].source.how).toMatch(
      /^the number of rows in Cafe within 250 m of .*; Overture places/,
    );
  });

  test("a number that is no finding is not checked, and starts no rewrite", async () => {
    const { claims } = await ask("Shall I widen it to {{1 km}}?");
    expect([verdicts(claims), model.requests.length]).toEqual([["1 km uncited"], 1]);
  });

  test("a mended answer replaces its draft, and the model's history keeps its citations", async () => {
    model.script("There are {{37 | count(*) FROM places_1}} cafes.", `There are ${CAFES} cafes.`);
    const { events } = await thread.ask("How many?");
    expect(JSON.stringify(model.requests[1].messages)).toMatch(/37.*gives 14/);
    const stored = (await thread.read()).messages;
    expect(events.at(-2).messages).toEqual(stored);
    const turn = JSON.stringify(stored.slice(stored.findLastIndex(({ role }) => role === "user")));
    expect(turn).toContain('"There are 14 cafes."');
    expect(turn).not.toMatch(/"37"|37 cafes|\{\{/);

    const { threadId } = await app.json(`${thread.path}/branches`, {
      json: { turns: (await thread.turns()).length },
    });
    for (const each of [thread, app.thread(threadId)]) {
      await answer(model, each, "Yes.");
      expect(JSON.stringify(model.requests.at(-1).messages)).toContain(`There are ${CAFES} cafes.`);
    }
  });

  test("a model that fails while mending leaves its marked answer", async () => {
    model.script("There are 37 cafes.", { status: 400, body: { error: { message: "no" } } });
    const { last } = await thread.ask("How many?");
    const { messages } = await thread.read();
    expect([last.type, messages.findLast(({ role }) => role === "assistant").content]).toEqual([
      "RUN_FINISHED",
      "There are 37 cafes.",
    ]);
  });

  test("words before a call, and in a question, are checked too", async () => {
    const asking = { question: `Keep all ${CAFES} or only 9?`, options: [`All ${CAFES}`, "Fewer"] };
    model.script(
      { text: "I expect 99.", ...calling("echo", { place: "x" }) },
      calling("ask_user", asking),
    );
    const { activities, last } = await thread.ask("Go on.");
    expect(activities("answer.grounding").map(({ claims }) => verdicts(claims))).toEqual([
      ["99 uncited"],
      ["14 supported", "9 uncited"],
    ]);
    expect(last.outcome.interrupts).toMatchObject([
      { message: "Keep all 14 or only 9?", metadata: { options: ["All 14", "Fewer"] } },
    ]);
  });

  test("an answer that is stopped is checked as far as it got", async () => {
    model.script({ text: `${CAFES} cafes and 7 bars, {{6 | count(*) FR`, hang: true });
    const run = watch(await thread.start("And bars?"));
    const { runId } = await run.until("RUN_STARTED");
    let shown = "";
    while (!shown.includes("bars")) shown += (await run.until("TEXT_MESSAGE_CONTENT")).delta;
    await app.request(`${thread.path}/runs/${runId}/cancel`, { method: "POST" });
    const checked = (await run.rest()).find(
      ({ activityType }) => activityType === "answer.grounding",
    );
    expect(verdicts(checked.content.claims).slice(1, 2)).toEqual(["7 uncited"]);
    expect(checked.content.claims[0].reason).not.toBe("uncited");
  });
});
