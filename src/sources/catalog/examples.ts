import type { BuiltInName } from "../gazetteer/catalog.ts";
import type { TableName } from "../overture/tables.ts";

type Cells = Record<string, string>;

/** From one real row of each. Listing the sources should not have to build them first. */
export const BUILT_IN_EXAMPLES: Record<BuiltInName, Cells> = {
  natural_earth_countries: {
    name: "'Kenya'",
    iso_a2: "'KE'",
    iso_a3: "'KEN'",
    continent: "'Africa'",
    subregion: "'Eastern Africa'",
    income_group: "'5. Low income'",
  },
  natural_earth_places: {
    name: "'Lima'",
    country_name: "'Peru'",
    iso_a2: "'PE'",
    timezone: "'America/Lima'",
  },
  towns: { name: "'Lyon'", kind: "'town'", country: "'France'", iso_a2: "'FR'" },
  us_states: { fips: "'06'", name: "'California'", postal: "'CA'" },
  us_counties: {
    fips: "'01001'",
    name: "'Autauga'",
    state_fips: "'01'",
    state: "'Alabama'",
    state_postal: "'AL'",
  },
  us_counties_2017: { fips: "'09001'" },
};

/** The types of Overture's that SQL can name. */
export const OVERTURE_EXAMPLES = {
  places: { category: "'coffee_shop'", brand: "'Starbucks'", country: "'US'" },
  buildings: { subtype: "'residential'", class: "'house'" },
  roads: { class: "'primary'" },
  addresses: { country: "'US'" },
  divisions: { level: "'county'", region: "'US-CA'" },
} satisfies Partial<Record<TableName, Cells>>;
