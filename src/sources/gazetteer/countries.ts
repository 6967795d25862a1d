import { fold } from "./fold.ts";

/** Everyday, former and official names that `Intl` lacks. */
const ALIASES: Record<string, string> = {
  AE: "UAE",
  BA: "Bosnia",
  BN: "Brunei Darussalam",
  CD: "DRC/DR Congo/D.R. Congo/Democratic Republic of the Congo/Zaire/RD Congo/RDC/DR Kongo/Demokratische Republik Kongo/République démocratique du Congo/Repubblica Democratica del Congo/República Democrática do Congo",
  CG: "Republic of the Congo/Republik Kongo/République du Congo/República del Congo",
  CI: "Ivory Coast/Côte d'Ivoire/Elfenbeinküste/Costa de Marfil",
  CN: "PRC/Mainland China/Volksrepublik China",
  CV: "Cabo Verde/Cape Verde/Republic of Cabo Verde/Kap Verde",
  CZ: "Czech Republic/Tschechische Republik/República Checa/République tchèque/Repubblica Ceca",
  DE: "Germany (until 1990 former territory of the FRG)",
  FK: "Falkland Islands (Malvinas)",
  GB: "UK/U.K./Britain/Great Britain/Großbritannien/Grande-Bretagne/Gran Bretaña",
  HK: "Hong Kong/China, Hong Kong Special Administrative Region",
  KP: "DPRK/DPR Korea",
  KR: "Korea",
  MK: "Macedonia/FYROM/Republic of North Macedonia",
  MM: "Myanmar/Burma/Birmanie/Birmania",
  MO: "Macau/Macao/China, Macao Special Administrative Region",
  NL: "Holland",
  NR: "Naoero",
  PR: "Puerto Rico (US)",
  PS: "Palestine/State of Palestine/Occupied Palestinian Territory/Palästina/Palestina",
  SH: "Saint Helena, Ascension and Tristan da Cunha",
  SZ: "Swaziland/Kingdom of Eswatini",
  TL: "East Timor",
  TR: "Turkey/Republic of Türkiye",
  TW: "Taiwan, Province of China/Taiwan, China/Chinese Taipei/Republic of China",
  US: "USA/U.S./U.S.A./America/United States of America",
  VA: "Holy See/Vatican/Holy See (Vatican City State)/Holy See (Vatican City)",
  VN: "Viet Nam",
  XK: "Kosovo (under United Nations Security Council Resolution 1244)",
};

/** English is last, so that it wins where one word is two countries. */
const MAJOR_LANGUAGES = "es fr de pt it nl pl tr ru ar zh ja en".split(" ");
/** A word that is a country in one of these may be a town in another, so only joins use them. */
const MORE_LANGUAGES =
  "bg bn ca cs da el et fa fi he hi hr hu id ko lt lv ms nb ro sk sl sr sv sw th uk ur vi zh-Hant".split(
    " ",
  );

const english = new Intl.DisplayNames("en", { type: "region" });
const names = new Map<string, string>();
let codes: Map<string, string> | undefined;

/** The English name for an ISO 3166 two-letter code. */
export function countryName(code: string): string {
  if (!names.has(code)) names.set(code, (/^[A-Z]{2}$/.test(code) && english.of(code)) || code);
  return names.get(code) ?? code;
}

/** The two-letter code of a country that is named in any of the major languages. */
export function countryCode(name: string): string | undefined {
  codes ??= new Map(namesIn(MAJOR_LANGUAGES).map(([name, code]) => [fold(name), code]));
  return codes.get(fold(name).replace(/^the /, ""));
}

/** Each country's names in every language, by its two-letter code. */
export function namesByCountry(): Map<string, string[]> {
  const all = namesIn([...MORE_LANGUAGES, ...MAJOR_LANGUAGES]);
  const byCountry = new Map<string, string[]>();
  for (const [name, code] of new Map(all.map((entry) => [fold(entry[0]), entry])).values())
    byCountry.set(code, [...(byCountry.get(code) ?? []), name]);
  return byCountry;
}

function namesIn(languages: string[]): [name: string, code: string][] {
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  const inUse = letters
    .flatMap((first) => letters.map((second) => first + second))
    // A retired code, such as DD, has the name of the country that replaced it.
    .filter((code) => english.of(code) !== code && new Intl.Locale(`und-${code}`).region === code);
  const translated = languages.flatMap((language) => {
    const display = new Intl.DisplayNames(language, { type: "region" });
    return inUse.map((code): [string, string] => [display.of(code) ?? code, code]);
  });
  const aliases = Object.entries(ALIASES).flatMap(([code, list]) =>
    list.split("/").map((name): [string, string] => [name, code]),
  );
  return [...translated.filter(([name, code]) => name !== code), ...aliases];
}
