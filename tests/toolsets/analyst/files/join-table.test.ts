import { describe, expect, test } from "vitest";
import { useApp } from "../../../support/app.ts";
import { box, collection, feature, NO_SPATIAL } from "../../../support/files.ts";

const app = useApp(NO_SPATIAL);

const WARDS = collection([
  feature(box(0, 0, 1, 1), { code: "01", name: "Saint-Étienne" }),
  feature(box(1, 0, 2, 1), { code: "02", name: "Łódź" }),
  feature(box(1.5, 0, 3, 1), { code: "03", name: "Harbour" }),
]);

async function join(content, parameters = {}) {
  const thread = app.thread();
  await thread.upload("wards.json", WARDS);
  await thread.upload("data.csv", content);
  const result = await thread.attempt("join_table", {
    table: "@state:data",
    boundaries: "@state:wards",
    ...parameters,
  });
  if (result.error) return result;
  const joined = await thread.rows(result.stored.joined);
  const report = (await thread.rows(result.stored.join_report)).map(
    ({ row, status, value, candidates }) => [row, status, value, candidates],
  );
  return { ...result, thread, joined, report, filled: joined.filter((row) => row.row_count > 0) };
}

describe("by code or name", () => {
  test("codes match without their zeros, and a boundary with no row stays in with no data", async () => {
    const { joined, report, text } = await join("ward,votes\n1,10\n2,0\n9,5\n,7\n", {
      on: ["ward"],
    });
    expect(joined.map(({ code, row_count, votes }) => [code, row_count, votes])).toEqual([
      ["01", 1, 10],
      ["02", 1, 0],
      ["03", 0, null],
    ]);
    expect(report).toEqual([
      [3, "unmatched", "9", null],
      [4, "unmatched", null, null],
    ]);
    expect(text).toContain("Of 4 rows: 2 matched, 2 unmatched");
  });

  test("the columns are found, and names match without case or accents", async () => {
    const { filled, text } = await join("note,place\nx,ST ETIENNE\ny,lodz\n");
    expect(filled.map(({ code, note }) => [code, note])).toEqual([
      ["01", "x"],
      ["02", "y"],
    ]);
    expect(text).toContain("on place = name");
  });

  test("a near match is offered, and used only once chosen", async () => {
    const content = "place,n\nHarbor,1\nLodz,2\n";
    expect((await join(content)).report).toEqual([[1, "unmatched", "Harbor", "Harbour (03)"]]);
    const { filled, report } = await join(content, { fixes: ["Harbor=Harbour (03)"] });
    expect([filled.length, report]).toEqual([2, []]);
  });

  test("rows that share a boundary are added up only on request", async () => {
    const content = "code,kind,n\n01,a,1\n01,a,2\n02,b,5\n";
    const { filled, report } = await join(content);
    expect(filled.map(({ kind, n }) => [kind, n])).toEqual([
      ["a", null],
      ["b", 5],
    ]);
    expect(report.map(([row, status]) => [row, status])).toEqual([
      [1, "shares a boundary"],
      [2, "shares a boundary"],
    ]);
    expect((await join(content, { sum: ["n"] })).filled.map(({ n }) => n)).toEqual([3, 5]);
    expect((await join(content, { keep: "rows" })).joined.map((row) => row.boundary_code)).toEqual([
      "01",
      "01",
      "02",
    ]);
  });

  test("namesakes go nowhere until a state tells them apart", async () => {
    const content = "county,st,n\nCook County,IL,1\nSt. Louis city,MO,2\nDoña Ana,NM,3\n";
    const stateless = "county,n\nCook County,1\nDoña Ana,3\n";
    const alone = await join(stateless, { boundaries: "us_counties", on: ["county"] });
    expect(alone.report[0].slice(1, 3)).toEqual(["several boundaries", "Cook County"]);
    expect(alone.report[0][3].split("; ").sort()).toEqual([
      "Cook, GA (13075)",
      "Cook, IL (17031)",
      "Cook, MN (27031)",
    ]);
    const { filled, report } = await join(content, {
      boundaries: "counties",
      on: ["county", "st"],
    });
    expect(filled.map(({ fips, n }) => [fips, n]).sort()).toEqual([
      ["17031", 1],
      ["29510", 2],
      ["35013", 3],
    ]);
    expect(report).toEqual([]);
    const chosen = await join(stateless, {
      boundaries: "us_counties",
      on: ["county"],
      fixes: ["Cook County=27031"],
    });
    expect(chosen.filled.find(({ n }) => n === 1).state).toBe("Minnesota");
  });

  test.each([
    ['"Cook County, Illinois"', "us_counties", { fips: "17031" }],
    ["0500000US06075", "us_counties", { name: "San Francisco" }],
    ["ut", "us_states", { name: "Utah" }],
    ["DEU", "countries", { name: "Germany" }],
  ])("%s is one of %s", async (cell, boundaries, expected) => {
    expect((await join(`place,n\n${cell},1\n`, { boundaries })).filled).toMatchObject([expected]);
  });
});

describe("by location", () => {
  const POINTS = "lon,lat,n\n0.5,0.5,1\n0.6,0.5,2\n1.75,0.5,4\n9,9,8\n,,16\n";

  test("every row is accounted for, and one in an overlap counts in both", async () => {
    const { joined, report, text } = await join(POINTS, { sum: ["n"] });
    expect(joined.map(({ row_count, n }) => [row_count, n])).toEqual([
      [2, 3],
      [1, 4],
      [1, 4],
    ]);
    expect(report).toEqual([
      [4, "unmatched", "9.0, 9.0", null],
      [5, "unmatched", null, null],
      [3, "several boundaries", "1.75, 0.5", "Łódź (02); Harbour (03)"],
    ]);
    expect(text).toContain("Of 5 rows: 2 matched, 2 unmatched, 1 matched more than one");
  });

  test("a point on a shared edge counts once, and an empty boundary counts zero", async () => {
    const { joined } = await join("lon,lat,n\n1,0.5,7\n", { sum: ["n"] });
    expect(joined.map(({ n }) => n).sort()).toEqual([0, 0, 7]);
  });

  test("without Overture, coarse outlines stand in and points near an edge are flagged", async () => {
    const content = "name,lat,lon\nDenver,39.74,-104.99\nBy the Wyoming line,40.992,-105.5\n";
    const { joined, report, text } = await join(content, { boundaries: "state", keep: "rows" });
    expect(joined.map((row) => row.boundary_name)).toEqual(["Colorado", "Colorado"]);
    expect(report).toEqual([[2, "near an edge", "-105.5, 40.992", "Colorado"]]);
    expect(text).toMatch(/within 2 km of an edge.*us_states stand in/);
  });
});

test.each([
  [{ boundaries: "census tracts" }, "not_found"],
  [{ boundaries: "neighbourhoods" }, "area_required"],
  [{ on: ["plaec"] }, "unknown_column"],
  [{ boundaries: "us_states" }, "no_match"],
  [{ sum: ["place"] }, "invalid_arguments"],
  [{ fixes: ["Harbor"] }, "invalid_arguments"],
])("%j is refused as %s", async (parameters, error) => {
  expect(await join("place,n\nHarbour,1\n", parameters)).toMatchObject({ error });
});
