/** What stands in a column of figures where there is none: signs, letters in brackets, error codes. */
const SIGNS = String.raw`[^\p{L}\d]*|: ?[a-z]{1,3}|[(\[]\p{L}{1,3}[)\]]|#[\p{L}/0¡¿]+[!?]|#(n/?[adv]|null|ref|num|value|name|error)|x+|-?inf(inity)?`;
const SHORT = String.raw`n[./ ]*[adcsrv]\.?|[sk][./ ]+[adin]\.?|sd|nan|nat|null|none|nil|tbd|н[./ ]*д\.?`;
const WORDS =
  `suppressed|unreliable|withheld|confidential|redacted|missing|unknown|unavailable|no data
  |not (available|applicable|reported|stated|known)|geheim|unbekannt|keine angaben?|secret|confidentiel
  |inconnu|non (disponible|disponibile|renseigné)|sin datos?|no disponible|confidencial|desconocido
  |sem dados?|ignorado|onbekend|brak danych|нет данных|不明|秘匿`.replace(/\s*\n\s*/g, "");

const MARK = new RegExp(`^(${SIGNS}|${SHORT}|${WORDS})$`, "iu");

/** Whether a cell is a well-known way of saying "no figure". An empty one is. */
export const isMark = (cell = ""): boolean => MARK.test(cell);
