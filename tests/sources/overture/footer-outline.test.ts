import { readFileSync } from "node:fs";
import fc from "fast-check";
import { parquetMetadata } from "hyparquet";
import { expect, test } from "vitest";
import { FooterOutline } from "../../../src/sources/overture/footer-outline.ts";
import { overtureFile } from "../../support/overture-files.ts";
import { asGroup } from "../../support/overture-world.ts";

const file = readFileSync(
  await overtureFile(
    "place",
    [0, 1, 2].flatMap((n) => asGroup([], [n, n])),
  ),
);
const footer = file.subarray(-8 - file.readUInt32LE(file.length - 8));
const whole = parquetMetadata(footer, { geoparquet: false });

test("any choice of groups and columns reads as it does in the whole footer", () => {
  const outline = new FooterOutline(footer);
  expect(outline.groups.map(({ chunks }) => chunks.map(({ bytes }) => BigInt(bytes)))).toEqual(
    whole.row_groups.map(({ columns }) =>
      columns.map(({ meta_data }) => meta_data.total_compressed_size),
    ),
  );
  const property = fc.property(
    fc.subarray([0, 1, 2]),
    fc.integer({ min: 1, max: 7 }),
    (groups, step) => {
      const isWanted = (column) => column % step === 0;
      const { schema, row_groups } = outline.parse(
        groups.map((at) => outline.groups[at]),
        isWanted,
      );
      expect(schema).toEqual(whole.schema);
      expect(row_groups.map(({ columns }) => columns.map(({ meta_data }) => meta_data))).toEqual(
        groups.map((at) =>
          whole.row_groups[at].columns.map(({ meta_data }, column) =>
            isWanted(column) ? meta_data : undefined,
          ),
        ),
      );
    },
  );
  fc.assert(property, { seed: 5, numRuns: 25 });
});

test("a footer that is cut short is refused", () => {
  const property = fc.property(fc.nat(footer.length - 10), (length) => {
    expect(() => new FooterOutline(footer.subarray(0, length))).toThrow(RangeError);
  });
  fc.assert(property, { seed: 5, numRuns: 50 });
});
