export interface UsState {
  fips: string;
  postal: string;
  name: string;
  /** As newspapers and old tables write it. */
  otherNames: string[];
}

const STATES = `01 AL Alabama/Ala., 02 AK Alaska, 04 AZ Arizona/Ariz., 05 AR Arkansas/Ark.,
  06 CA California/Calif., 08 CO Colorado/Colo., 09 CT Connecticut/Conn., 10 DE Delaware/Del.,
  11 DC District of Columbia/Washington D.C./Dist. of Columbia/D.C., 12 FL Florida/Fla.,
  13 GA Georgia, 15 HI Hawaii, 16 ID Idaho, 17 IL Illinois/Ill., 18 IN Indiana/Ind., 19 IA Iowa,
  20 KS Kansas/Kan./Kans., 21 KY Kentucky, 22 LA Louisiana, 23 ME Maine, 24 MD Maryland,
  25 MA Massachusetts/Mass., 26 MI Michigan/Mich., 27 MN Minnesota/Minn., 28 MS Mississippi/Miss.,
  29 MO Missouri, 30 MT Montana/Mont., 31 NE Nebraska/Neb./Nebr., 32 NV Nevada/Nev.,
  33 NH New Hampshire, 34 NJ New Jersey, 35 NM New Mexico/N. Mex., 36 NY New York,
  37 NC North Carolina/N. Carolina, 38 ND North Dakota/N. Dakota, 39 OH Ohio, 40 OK Oklahoma/Okla.,
  41 OR Oregon/Ore., 42 PA Pennsylvania/Penn., 44 RI Rhode Island, 45 SC South Carolina/S. Carolina,
  46 SD South Dakota/S. Dakota, 47 TN Tennessee/Tenn., 48 TX Texas/Tex., 49 UT Utah, 50 VT Vermont,
  51 VA Virginia, 53 WA Washington/Wash., 54 WV West Virginia/W.Va./W. Virginia,
  55 WI Wisconsin/Wis./Wisc., 56 WY Wyoming/Wyo., 60 AS American Samoa, 66 GU Guam,
  69 MP Northern Mariana Islands, 72 PR Puerto Rico,
  78 VI United States Virgin Islands/U.S. Virgin Islands/Virgin Islands`;

export const US_STATES: UsState[] = STATES.split(/,\s+/).map((entry) => {
  const [name = "", ...otherNames] = entry.slice(6).split("/");
  return { fips: entry.slice(0, 2), postal: entry.slice(3, 5), name, otherNames };
});

export function postalCodeOf(stateFips: string): string {
  return US_STATES.find(({ fips }) => fips === stateFips)?.postal ?? "";
}
