import { afterAll, expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { RELEASE, startFakeOverture } from "../support/fake-overture.ts";
import { worldFiles } from "../support/overture-world.ts";
import { runCommand } from "../support/process.ts";

const fake = await startFakeOverture(await worldFiles());
const offline = useApp();
const cache = (...args) => runCommand(["cache", ...args], { ...offline.env, ...fake.env });
afterAll(() => fake.close());

async function pharmacies() {
  const { calls } = await offline
    .thread()
    .ask(
      '/get_place place_name="Springfield, IL"\n/places_within_area category=pharmacy area=@state:place',
    );
  return calls[1].text;
}

test("a downloaded area works offline, until the cache is cleared", async () => {
  const downloaded = await cache("download", "Springfield, Illinois");
  expect(downloaded).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`release ${RELEASE}`),
  });
  expect(downloaded.stderr).toMatch(/places .*100%/);
  expect(await pharmacies()).toContain("Found 4 places in Springfield");

  expect(JSON.parse((await cache("show", "--json")).stdout).holdings).toMatchObject([
    {
      release: RELEASE,
      rowGroups: { places: 1 },
      areas: ["places in Springfield, Illinois, United States"],
    },
  ]);
  expect((await cache("clear")).stdout).toContain("Removed");
  expect(await pharmacies()).not.toContain("Found");
});

test("an ambiguous name fails with the choices, and a wrong option is wrong usage", async () => {
  expect(await cache("download", "Springfield")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Springfield, Oregon"),
  });
  expect((await cache("download", "Lisbon", "--km", "-3")).code).toBe(2);
});
