import { expect, test } from "vitest";
import { SIFTED, sift } from "../../../src/sources/overture/area.ts";
import { useApp } from "../../support/app.ts";

const app = useApp();

// DuckDB's threads share out a table in groups of 122,880 rows.
test.each([0, 300_000])("each of %i candidates gets its own placement", async (rows) => {
  const [sifted] = await app.services.engine.connected(async (session) => {
    const placed = await sift(session, {
      candidates: `SELECT range AS n FROM range(${rows}) ORDER BY hash(range)`,
      columns: ["n"],
      place: ({ n }) => (n % 3 === 0 ? { feature: n % 7, meters: n } : undefined),
    });
    const isOwn = "area_meters = n AND area_feature = n % 7";
    const select = `SELECT count(*) AS kept, count(*) FILTER (${isOwn}) AS own FROM ${SIFTED}`;
    return session.rows(select, placed);
  });
  expect(sifted).toEqual({ kept: rows / 3, own: rows / 3 });
});
