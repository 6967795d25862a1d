import { NAMES, parquetOf, SCHEMAS } from "../support/overture-files.ts";

export const LANDMARK = { name: "Copper Lantern Museum", at: [-97.7431, 30.2672] };

const FILES = 16;
/** With this many, DuckDB writes a footer of 1.6 MB, as release 2026-09-23.1 has. */
const GROUPS = 310;
/** As in that release, where a group covers about 4 by 3.5 km of a city. */
const GROUP_ROWS = 10_240;
const CELL = [0.04, 0.03];
/** Neither reader opens the groups of the other files, so only their footers need be of real size. */
const THIN_GROUP_ROWS = 400;
const CHUNK_ROWS = 2048;

const CATEGORIES = ["cafe", "coffee_shop", "pharmacy", "gym"];

/** Five million places in sixteen files of today's schema. The first holds the landmark. */
export async function generateWorld(scale) {
  const groups = Math.round(GROUPS * scale);
  const columns = Math.ceil(Math.sqrt(groups));
  const corner = LANDMARK.at.map(
    (degrees, axis) => degrees - CELL[axis] * (Math.floor(columns / 2) + 0.1),
  );
  const files = [];
  for (let file = 0; file < FILES; file++) {
    const rows = file === 0 ? GROUP_ROWS : THIN_GROUP_ROWS;
    // DuckDB ends a row group only between chunks, so a thin one is a thinned chunk.
    const stride = Math.max(rows, CHUNK_ROWS);
    const [west, south] = file === 0 ? corner : [-90 + file * 15, 10];
    const isLandmark =
      file === 0 ? `i = ${Math.floor(columns / 2) * (columns + 1) * rows}` : "false";
    const numbered = `SELECT i, ${isLandmark} AS is_landmark, md5(i || '/${file}') AS a, md5('${file}/' || i) AS b,
        if(is_landmark, ${LANDMARK.at[0]}, round(${west} + (i // ${stride} % ${columns} + ${uniform(1)}) * ${CELL[0]}, 7))::DOUBLE AS x,
        if(is_landmark, ${LANDMARK.at[1]}, round(${south} + (i // ${stride} // ${columns} + ${uniform(2)}) * ${CELL[1]}, 7))::DOUBLE AS y,
        coalesce(${JSON.stringify(CATEGORIES).replaceAll('"', "'")}[${pick(3, 100)} + 1], 'category_' || ${pick(4, 400)}) AS kind
      FROM range(${groups * stride}) AS rows(i) WHERE i % ${stride} < ${rows}`;
    files.push(await parquetOf(placesOf(numbered), `, ROW_GROUP_SIZE ${rows}`));
  }
  return files;
}

const pick = (salt, choices) => `(hash(i * 31 + ${salt}) % ${choices})::INTEGER`;
const uniform = (salt) => `${pick(salt, 1_000_003)} / 1000003`;
const word = (salt) =>
  `translate(left(hash(${pick(salt, 3000)})::VARCHAR, 7), '0123456789', 'aeiolnrstm')`;

/** Filled so that a row takes about 140 compressed bytes, as a real one does. */
function placesOf(numbered) {
  const values = {
    id: "a::UUID",
    geometry: "('POINT (' || x || ' ' || y || ')')::GEOMETRY",
    confidence: `round(0.3 + 0.7 * ${uniform(5)}, 4)`,
    websites: `if(${pick(6, 3)} > 0, ['https://www.' || ${word(7)} || ${word(8)} || '.com/'], NULL)`,
    emails: `if(${pick(9, 3)} = 0, ['info@' || ${word(7)} || '.com'], NULL)`,
    socials: `['https://www.facebook.com/' || left(hash(i)::VARCHAR, 15)]`,
    phones: `['+1512' || ${pick(10, 10_000_000)}]`,
    brand: `if(${pick(11, 15)} = 0, {wikidata: 'Q' || ${pick(12, 300)}, "names": {"primary": 'Brand ' || ${pick(12, 300)}}::${NAMES}}, NULL)`,
    addresses: `[{freeform: ${pick(13, 9000)} || ' ' || ${word(14)} || ' St', locality: 'Austin', postcode: '787' || ${pick(15, 60)}, region: 'TX', country: 'US'}]`,
    names: `{"primary": if(is_landmark, '${LANDMARK.name}', ${word(7)} || ' ' || ${word(8)} || ' ' || ${word(16)})}`,
    sources: `[{property: '', dataset: 'meta', license: 'CDLA-Permissive-2.0', record_id: b, update_time: '2026-09-15T07:00:00.000Z', confidence: ${uniform(17)}}]`,
    operating_status: "NULL",
    basic_category: "kind",
    taxonomy: `{"primary": kind, hierarchy: ['root_' || length(kind), 'branch_' || kind[-1], kind], alternates: ['category_' || ${pick(18, 400)}]}`,
    version: `${pick(19, 5)} + 1`,
    bbox: "{xmin: x::FLOAT, xmax: (x + 1e-5)::FLOAT, ymin: y::FLOAT, ymax: (y + 4e-6)::FLOAT}",
  };
  const typed = Object.entries(SCHEMAS.place).map(([name, type]) =>
    name === "geometry" ? `${values[name]} AS geometry` : `(${values[name]})::${type} AS "${name}"`,
  );
  return `SELECT ${typed.join(", ")} FROM (${numbered})`;
}
