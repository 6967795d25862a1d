import { createDice, LANGUAGES, times } from "./dice.ts";
import * as clusters from "./templates/clusters.ts";
import * as districts from "./templates/districts.ts";
import * as files from "./templates/files.ts";
import * as ledger from "./templates/ledger.ts";
import * as parcels from "./templates/parcels.ts";
import * as places from "./templates/places.ts";
import * as sensors from "./templates/sensors.ts";
import * as stores from "./templates/stores.ts";
import * as walks from "./templates/walks.ts";
import { settle, townsByLanguage } from "./towns.ts";

const PLAIN = Object.entries({ ...places, ...files });
const HARD = [ledger, sensors, districts, stores, parcels, walks, clusters].flatMap(Object.entries);

/** Each needs a town of its own, and German has the fewest. */
export const MAX_SCENARIOS = 120;

const TOWNS = townsByLanguage();

/** Deals from shuffled decks, so that every item comes up before any does again. */
function dealer(items, dice) {
  let deck = [];
  return () => {
    if (deck.length === 0) deck = dice.shuffle(items);
    return deck.pop();
  };
}

/** The first `count` scenarios of a seed. Every third is hard, and 21 hold every template. */
export function generateScenarios(seed, count) {
  const dealing = createDice(seed);
  const [plain, hard, languages] = [PLAIN, HARD, LANGUAGES].map((items) => dealer(items, dealing));
  const towns = Object.fromEntries(LANGUAGES.map((each) => [each, dealer(TOWNS[each], dealing)]));

  return times(count, (at) => {
    const isHard = at % 3 === 2;
    const [name, template] = isHard ? hard() : plain();
    const language = languages();
    const dice = createDice(`${seed} ${at}`);
    /** Takes a text for each language, in which `|` parts the wordings to choose from. */
    const say = (...texts) => dice.pick(texts[LANGUAGES.indexOf(language)].split("|"));
    const town = towns[language]();
    const { overture, ...setting } = settle(town, dice, say);
    const made = template({ dice, language, say, town, ...setting });
    const job = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    return {
      ...made,
      id: `seed-${seed}/${String(at + 1).padStart(3, "0")}-${job}-${language}`,
      kind: "generated",
      job,
      seed,
      isHard,
      language,
      overture,
    };
  });
}
