import { STREET } from "../../../support/lakeby.ts";
import { names, table } from "../../checks.ts";
import { around, query } from "../../reference.ts";

async function selectTwo(app, thread) {
  const found = (await thread.values()).findLast(({ key }) => key.endsWith("/places"));
  const rows = found ? await thread.rows(found.name) : [];
  const rowNumbers = rows.flatMap(({ name }, at) => (/Cafe [29]0/.test(name) ? at : []));
  if (rowNumbers.length > 0)
    await app.json(`${thread.path}/selections`, { json: { table: found.name, rowNumbers } });
}

export default {
  heldOut: true,
  turns: [
    {
      before: (app, { path }) => app.json(`${path}/drawings`, { json: { geojson: STREET } }),
      say: "Which cafes are within 100 m of this line?",
      expect: [table(["Cafe 20", "Cafe 60", "Cafe 90"])],
      reference: [
        around(0.1, "cafes", "@state:drawing_1"),
        "There are {{3 | count(*) FROM places_1}}.",
      ],
    },
    {
      before: selectTwo,
      say: "Which are my selected rows?",
      expect: [names("Cafe 20", "Cafe 90")],
      reference: [query("SELECT name FROM selection_1"), "Cafe 20 and Cafe 90."],
    },
  ],
};
