/** Counties that changed only their code or name, by today's code. From the Census Bureau's lists. */
export const RENAMED_COUNTIES = [
  { fips: "02158", oldFips: "02270", oldName: "Wade Hampton" },
  { fips: "02188", oldFips: "02140", oldName: "Kobuk" },
  { fips: "12086", oldFips: "12025", oldName: "Dade" },
  { fips: "29186", oldFips: "29193", oldName: "Ste. Genevieve" },
  { fips: "46102", oldFips: "46113", oldName: "Shannon" },
];

export interface FormerCounty {
  fips: string;
  name: string;
  /** The codes of those that share its land today. */
  successors: string[];
}

const former = (fips: string, name: string, successors: string): FormerCounty => ({
  fips,
  name,
  successors: successors.split(" "),
});

/** Those that were split or merged, so that no one outline of today is theirs. */
export const FORMER_COUNTIES = [
  former("02010", "Aleutian Islands", "02013 02016"),
  former("02201", "Prince of Wales-Outer Ketchikan", "02198 02130 02275"),
  former("02231", "Skagway-Yakutat-Angoon", "02105 02230 02282"),
  former("02232", "Skagway-Hoonah-Angoon", "02105 02230"),
  former("02261", "Valdez-Cordova", "02063 02066"),
  former("02280", "Wrangell-Petersburg", "02195 02275"),
  former("09001", "Fairfield", "09120 09190 09140"),
  former("09003", "Hartford", "09110 09140 09160"),
  former("09005", "Litchfield", "09160 09140 09190"),
  former("09007", "Middlesex", "09130"),
  former("09009", "New Haven", "09170 09140"),
  former("09011", "New London", "09180 09130 09150"),
  former("09013", "Tolland", "09110 09150"),
  former("09015", "Windham", "09150 09180"),
  former("30113", "Yellowstone National Park", "30031 30067"),
  former("46131", "Washabaugh", "46071"),
  former("51515", "Bedford city", "51019"),
  former("51560", "Clifton Forge", "51005"),
  former("51780", "South Boston", "51083"),
];

/** What changed between `us_counties_2017` and `us_counties`, as patterns of codes in each. */
export const REDRAWN = [
  {
    before: /^090/,
    after: /^091/,
    what: "Connecticut's counties, which planning regions replaced in 2022",
  },
  { before: /^02261/, after: /^0206[36]/, what: "Valdez-Cordova, which was split in 2019" },
];
