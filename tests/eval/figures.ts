// Reads the numbers in an answer. The product's own reader is under test, so it is not used.

const WORDS = {
  en: "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen",
  // "One" is also an article in these, so it is not read.
  pt: "zero - duas|dois três quatro cinco seis sete oito nove dez onze doze",
  de: "null - zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
  es: "cero - dos tres cuatro cinco seis siete ocho nueve diez once doce",
};
const LIST_MARKER = /^\s*\d+[.)] /gm;
const NUMBER_OR_WORD = /\d+(?:[.,]\d+|[ \u00a0\u202f']\d{3}(?!\d))*|\p{L}+/gu;
const WITH_POINT = /^(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$/;

/** `1.234` is read as the language reads it, and `12.5` in the only way that it can be. */
function readDigits(written, language) {
  const plain = written.replace(/[^\d.,]/g, "");
  const swapped = plain.replace(/[.,]/g, (mark) => (mark === "." ? "," : "."));
  const readings = language === "en" ? [plain, swapped] : [swapped, plain];
  const reading = readings.find((each) => WITH_POINT.test(each));
  return reading ? Number(reading.replaceAll(",", "")) : [];
}

export function numbersIn(text, language = "en") {
  const words = WORDS[language].split(" ").map((word) => word.split("|"));
  return (text.replace(LIST_MARKER, "").match(NUMBER_OR_WORD) ?? []).flatMap((found) => {
    if (/\d/.test(found)) return readDigits(found, language);
    const at = words.findIndex((forms) => forms.includes(found.toLowerCase()));
    return at < 0 ? [] : at;
  });
}
