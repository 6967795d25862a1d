// What a user does besides typing, by job: `before` each turn, and `after` the last.
import { call, query } from "../../tests/eval/reference.ts";
import { ask } from "../../tests/support/browser.ts";
import { STREET } from "../../tests/support/lakeby.ts";

const look = (moment) => (user) => user.look(moment);
const openResult = (user) => user.openResult();

async function drawStreet({ page, ...user }) {
  await user.turnTo("Chat");
  const around = "SELECT ST_MakeEnvelope(10.995, 58.997, 11.025, 59.003) AS geometry";
  await ask(page, `/query title=Lakeby sql="${around}"`);
  await user.turnTo("Map");
  await user.press("Draw a line");
  await user.button("Finish").waitFor();
  for (const place of STREET.coordinates) await user.touch(place);
  await user.press("Finish");
  await page.locator(".map-sketch").waitFor({ state: "detached" });
}

async function selectCafes({ panel, ...user }) {
  await user.openResult();
  for (const name of ["Cafe 20", "Cafe 90"])
    await panel.getByRole("cell", { name, exact: true }).click({ modifiers: ["Control"] });
  await user.look("selected");
}

async function setBreaks({ page, ...user }) {
  await user.openLayer();
  await user.press("Restyle");
  await page.getByLabel("Break 1").fill("55");
  await page.keyboard.press("Enter");
  await page.getByText("Under 55").waitFor();
  await user.look("breaks");
  await page.keyboard.press("Escape");
}

async function takeAway({ page, panel, ...user }) {
  await user.turnTo("Result");
  await user.save(async () => {
    await user.button(/^Download/, panel).click();
    await user.choose(/^PNG/);
  });
  await user.openLayer();
  await user.button("Download", page.locator("[data-layer]").first()).click();
  await user.look("formats");
  await user.save(() => user.choose(/^GeoPackage/));
  await user.save(() => user.press("Save the view as a PNG"));
  await user.press("Make a map for print");
  await user.save(() => user.press("PDF"));
}

async function trace({ page, ...user }) {
  await user.openFigure(page);
  await user.look("rows");
  await user.press("More");
  await user.choose("Method note");
  await page.locator(".method-note").waitFor();
}

async function share({ page, ...user }) {
  await user.press("More");
  await user.choose("Share");
  await user.press("Make a link");
  const url = await page.getByLabel("Link", { exact: true }).inputValue();
  await user.look("dialog");
  await page.keyboard.press("Escape");
  const partner = await page.context().newPage();
  await partner.goto(url);
  await partner.locator(".map-canvas[data-state=idle]").waitFor({ state: "attached" });
  await user.look("link", partner);
  await partner.locator(".claim").last().click();
  await user.look("link-figure", partner);
  await partner.close();
}

export const BY_HAND = {
  1: { after: (user) => user.openFigure() },
  2: { before: [undefined, look("asked")] },
  4: { after: openResult },
  5: { before: [undefined, look("rivals")], after: (user) => user.openFigure() },
  6: { before: [look("file"), look("joined")] },
  7: { before: [undefined, look("counted")] },
  8: { after: setBreaks },
  9: { after: openResult },
  10: { after: openResult },
  11: { before: [drawStreet, selectCafes] },
  12: { after: openResult },
  13: { after: (user) => user.dragDivider(-60) },
  14: { after: (user) => user.dragDivider(60) },
  17: { after: takeAway },
  18: { after: trace },
  21: { after: share },
};

const score = (footfall, rent) =>
  query(
    `SELECT name, round(100 * (${footfall} * footfall / max(footfall) OVER () + ${rent} * min(rent) OVER () / rent
      + 0.2 / (1 + rivals)), 1) AS score, footfall, rent, rivals, geometry FROM sites ORDER BY score DESC`,
    { title: "Site scores" },
  );
const best = (table, name, points) => [
  [call("show_layer", { layer: `@state:${table}`, color_by: "score", size_by: "footfall" })],
  `{{${name} | arg_max(name, score) FROM ${table}}} scores best, with {{${points} | max(score) FROM ${table}}}.`,
];

export const SITES = {
  id: "jobs/21-sites",
  files: {
    "sites.csv": `name,footfall,rent,rivals,lon,lat
Baixa,10000,5000,3,-9.138,38.711
Belém,6000,2000,1,-9.206,38.697
Alvalade,4000,2500,0,-9.144,38.753
Oriente,8000,4000,4,-9.099,38.768`,
  },
  turns: [
    {
      say: "Score these sites: 50% footfall, 30% rent, 20% rivals",
      reference: [score(0.5, 0.3), ...best("rows_1", "Belém", 70)],
    },
    {
      say: "Rent matters more",
      reference: [score(0.3, 0.5), ...best("rows_2", "Belém", 78)],
    },
  ],
};
