import { expect, test } from "vitest";
import { useApp } from "../../../support/app.ts";

const app = useApp();

test("a table's profile counts repeated rows, different values, and spellings of one value", async () => {
  const thread = app.thread();
  const towns = ["Évora", "EVORA", "Beja", "Faro", "Lagos", "Tavira", "Olhão", "Beja"];
  await thread.upload(
    "visits.csv",
    ["town,lon,lat", ...towns.map((town) => `${town},-8.5,37.5`)].join("\n"),
  );
  const { text } = await thread.call("list_sources", { table: "visits" });
  expect(text).toContain("1 row is an exact copy of another.");
  expect(text).toContain(
    "7 different values in all; only 6 differ apart from case, accents and spaces",
  );
});
