import { fold } from "./fold.ts";

const ALIASES: Record<string, string> = {
  usa: "US",
  "u s": "US",
  "u s a": "US",
  america: "US",
  "united states of america": "US",
  uk: "GB",
  britain: "GB",
  "great britain": "GB",
  holland: "NL",
  turkey: "TR",
  "czech republic": "CZ",
  "ivory coast": "CI",
  uae: "AE",
  drc: "CD",
  "democratic republic of the congo": "CD",
  "republic of the congo": "CG",
  myanmar: "MM",
  burma: "MM",
  "hong kong": "HK",
  macau: "MO",
  palestine: "PS",
  korea: "KR",
};
const LANGUAGES = ["es", "fr", "de", "pt", "it", "nl", "pl", "tr", "ru", "ar", "zh", "ja", "en"];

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
  codes ??= new Map([...LANGUAGES.flatMap(namesIn), ...Object.entries(ALIASES)]);
  return codes.get(fold(name).replace(/^the /, ""));
}

function namesIn(language: string): [string, string][] {
  const display = new Intl.DisplayNames(language, { type: "region", fallback: "none" });
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  return letters
    .flatMap((first) => letters.map((second) => first + second))
    .flatMap((code) => {
      const name = display.of(code);
      // A retired code, such as DD, has the name of the country that replaced it.
      return name && new Intl.Locale(`und-${code}`).region === code ? [[fold(name), code]] : [];
    });
}
