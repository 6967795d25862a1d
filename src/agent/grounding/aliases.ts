const US_STATES = new Map(
  `AL Alabama,AK Alaska,AZ Arizona,AR Arkansas,CA California,CO Colorado,CT Connecticut,DE Delaware,
  DC District of Columbia,FL Florida,GA Georgia,HI Hawaii,ID Idaho,IL Illinois,IN Indiana,IA Iowa,
  KS Kansas,KY Kentucky,LA Louisiana,ME Maine,MD Maryland,MA Massachusetts,MI Michigan,MN Minnesota,
  MS Mississippi,MO Missouri,MT Montana,NE Nebraska,NV Nevada,NH New Hampshire,NJ New Jersey,
  NM New Mexico,NY New York,NC North Carolina,ND North Dakota,OH Ohio,OK Oklahoma,OR Oregon,
  PA Pennsylvania,PR Puerto Rico,RI Rhode Island,SC South Carolina,SD South Dakota,TN Tennessee,
  TX Texas,UT Utah,VT Vermont,VA Virginia,WA Washington,WV West Virginia,WI Wisconsin,WY Wyoming`
    .split(/,\s*/)
    .map((entry) => [entry.slice(0, 2), entry.slice(3)]),
);
const COUNTRIES = new Intl.DisplayNames("en", { type: "region", fallback: "none" });

const KINDS = "city|county|parish|district|borough|municipality";
const KIND_OF_PLACE = new RegExp(`^(${KINDS}) of | (${KINDS})$`, "i");
const WORD = "\\p{Lu}[\\p{L}\\p{M}'’-]{0,30}";
const RUN = `${WORD}(?: ${WORD}){0,5}`;
const PROPER_NAME = new RegExp(`(?<![\\p{L}\\p{N}])${RUN}(?:, ${RUN})?`, "gu");
const MAX_NAMES = 60;

/** "Cook County" may be called "Cook", "Lisbon, Portugal" "Lisbon", and the state `TX` "Texas". */
export function spellingsOf(label: string, column = ""): string[] {
  const short = label.split(/, | \(| - | – /)[0] ?? "";
  const spellings = [label, short, short.replace(KIND_OF_PLACE, ""), label.replace(/^the /i, "")];
  return [...new Set(spellings), ...[nameOfCode(label, column) ?? []].flat()];
}

export function nameOfCode(code: string, column: string): string | undefined {
  if (!/^[A-Z]{2}$/.test(code)) return undefined;
  if (/country|iso/i.test(column)) return COUNTRIES.of(code);
  return /state|postal|region|^st$/i.test(column) ? US_STATES.get(code) : undefined;
}

/** "the county", for "Cook County". */
export function byKind(label: string): string | undefined {
  const [, before, after] = KIND_OF_PLACE.exec(label) ?? [];
  const kind = before ?? after;
  return kind && `the ${kind.toLowerCase()}`;
}

/** A text's capitalised names, and their parts: "Lae, Papua", "Lae" and "Papua". */
export function properNames(text: string): string[] {
  const names = new Set(text.match(PROPER_NAME)?.map((name) => name.replace(/['’]s$/, "")));
  const forms = [...names].slice(0, MAX_NAMES).flatMap((name) => {
    const parts = name.split(", ").map((part) => part.replace(/^(The|\p{Lu}{1,3}) /u, ""));
    return [name, ...parts];
  });
  return [...new Set(forms)].filter((form) => form.length > 2);
}

/** "O'Hare" for "Chicago O'Hare International", or another language's ending: "Europa" for "Europe". */
export function isShortFor(name: string, label: string): boolean {
  if (name.length > 5 && name.length === label.length) return label.startsWith(name.slice(0, -1));
  const at = label.indexOf(name);
  return at >= 0 && !/\p{L}/u.test(label.charAt(at - 1) + label.charAt(at + name.length));
}
