import fc from "fast-check";
import { expect, test } from "vitest";
import { areAlike, parseAddress, streetKey } from "../../../src/sources/geocoder/street-address.ts";

test.each([
  [
    "151 Third St, Suite 2, San Francisco, CA 94103-3107",
    "151",
    "Third St",
    "94103",
    ["San Francisco", "CA"],
  ],
  ["151 3rd St San Francisco CA 94103", "151", "3rd St", "94103", ["San Francisco CA"]],
  [
    "1600 Pennsylvania Ave NW Washington DC",
    "1600",
    "Pennsylvania Ave NW",
    undefined,
    ["Washington DC"],
  ],
  ["Mercy Clinic, 12B Oak Ln #4, Springfield", "12B", "Oak Ln", undefined, ["Springfield"]],
  ["12, Oak Lane, Springfield, IL, 62701", "12", "Oak Lane", "62701", ["Springfield", "IL"]],
  ["Rua Augusta, 24, 1100-053 Lisbon", "24", "Rua Augusta", "1100-053", ["Lisbon"]],
  ["Hauptstraße 5\n10827 Berlin", "5", "Hauptstraße", "10827", ["Berlin"]],
  ["10 Downing Street, London SW1A 2AA", "10", "Downing Street", "SW1A 2AA", ["London"]],
])("reads %j", (text, number, street, postcode, town) => {
  expect(parseAddress(text)).toEqual({ number, street, postcode, town });
});

test.each([
  "Ferry Building",
  "",
  "62701",
  "PO Box 12, Springfield",
  "Main St, Springfield, IL 62701",
  "Main St, Springfield 62701",
])("finds no door in %j", (text) => expect(parseAddress(text)).toBeUndefined());

test("never throws, whatever the text", () => {
  const piece = fc.constantFrom("12", " ", ",", "St", "#", "Suite", "N", "-", "é", "\n", "62701");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      expect(parseAddress(pieces.join(""))?.number ?? "1").toMatch(/^\d/);
    }),
    { seed: 5, numRuns: 500 },
  );
});

test("streets are the same however they are abbreviated, and alike only if nothing contradicts", () => {
  expect(streetKey("North Third Street")).toBe(streetKey("N. 3rd St."));
  expect(streetKey("Hauptstraße")).toBe(streetKey("Haupt Str."));
  const alike = (a, b) => areAlike(streetKey(a), streetKey(b));
  expect([alike("Washingtn Ave", "Washington Avenue"), alike("Main St", "N Main St")]).toEqual([
    true,
    true,
  ]);
  expect([
    alike("S Main St", "N Main St"),
    alike("Oak St", "Oak Ave"),
    alike("112th St", "113th St"),
  ]).toEqual([false, false, false]);
});
