import { fold } from "./fold.ts";
import type { KnownPlace } from "./known-places.ts";
import { US_STATES } from "./us-states.ts";

/** Where an address has a region's short form after the town: "London, ON", "Paris, Tex.". */
const SHORT_FORMS: Record<string, string[]> = {
  US: US_STATES.map(({ name, postal, otherNames }) => [name, postal, ...otherNames].join("/")),
  CA: `Alberta/AB/Alta, British Columbia/BC, Manitoba/MB/Man, New Brunswick/NB,
    Newfoundland and Labrador/NL/Nfld, Northwest Territories/NT/NWT, Nova Scotia/NS, Nunavut/NU,
    Ontario/ON/Ont, Prince Edward Island/PE/PEI, Quebec/QC/Que, Saskatchewan/SK/Sask,
    Yukon/YT`.split(/,\s+/),
  AU: `Australian Capital Territory/ACT, New South Wales/NSW, Northern Territory/NT, Queensland/QLD,
    South Australia/SA, Tasmania/TAS, Victoria/VIC, Western Australia/WA`.split(/,\s+/),
};

/** "N.S.W." is NSW. */
export const codeOf = (text: string): string => fold(text).replaceAll(" ", "").toUpperCase();

const FORMS_BY_REGION = new Map(
  Object.entries(SHORT_FORMS).flatMap(([country, regions]) =>
    regions.map((region) => {
      const [name = "", ...forms] = region.split("/");
      return [`${country}.${fold(name)}`, forms.map(codeOf)];
    }),
  ),
);

export function hasCode({ countryCode, keys }: KnownPlace, code: string): boolean {
  return FORMS_BY_REGION.get(`${countryCode}.${keys[0]}`)?.includes(code) ?? false;
}
