import { overtureFile, pointWkt, travel } from "./overture-files.ts";

// Invented places at known distances from two real landmarks, in today's schema.

export const MUSEUM = { name: "San Francisco Museum of Modern Art", at: [-122.400673, 37.785879] };
export const FERRY_BUILDING = { name: "Ferry Building", at: [-122.3937, 37.7955] };

const ANCESTORS = {
  cafe: "food_and_drink casual_eatery",
  coffee_shop: "food_and_drink non_alcoholic_beverage_venue",
  restaurant: "food_and_drink",
  pizza_restaurant: "food_and_drink restaurant italian_restaurant",
  taqueria: "food_and_drink restaurant mexican_restaurant",
  salad_bar: "food_and_drink casual_eatery",
  bar: "food_and_drink alcoholic_beverage_venue",
  art_museum: "arts_and_entertainment museum",
  pharmacy: "shopping specialty_store pharmacy_and_drug_store",
  grocery_store: "shopping food_and_beverage_store",
  sporting_goods_store: "shopping specialty_store",
  gym: "sports_and_recreation sport_or_fitness_facility",
  hospital: "health_care",
};

/** A row of Overture's places. */
export function place(
  name,
  category,
  at,
  { brand, status, confidence = 0.9, common, address, ...rest } = {},
) {
  return {
    geometry: pointWkt(at),
    names: { primary: name, common },
    confidence,
    operating_status: status,
    brand: brand && { names: { primary: brand } },
    addresses: address && [{ freeform: address, locality: "San Francisco", country: "US" }],
    taxonomy: category && {
      primary: category,
      hierarchy: [...(ANCESTORS[category]?.split(" ") ?? []), category],
    },
    ...rest,
  };
}

/** Each is `[name, category, metres, options]`, at its own bearing from the centre. */
export function placesAround(centre, entries) {
  return entries.map(([name, category, meters, options], at) =>
    place(name, category, travel(centre, meters, options?.bearing ?? at * 137), options),
  );
}

const numbered = (name, category, distances) =>
  distances.map((meters, at) => [`${name} ${"ABCDEFGH"[at]}`, category, meters]);

/**
 * Within 250 m of the museum: 6 `cafe` and 8 `coffee_shop` (2 with a brand), nearest "Cafe 5" at 12 m;
 * 3 restaurants; 2 pharmacies; 5 hospitals, of which 2 are duplicates and 1 more is of low confidence.
 * Cafes and coffee shops of the Ferry Building: 7 within 1 km; 5 within 500 m, 2 of them chains.
 */
export const PLACES = [
  ...placesAround(MUSEUM.at, [
    [
      MUSEUM.name,
      "art_museum",
      0,
      { confidence: 0.95, address: "151 3rd St", websites: ["https://museum.example"] },
    ],
    [`SFMOMA ${MUSEUM.name}`, "art_museum", 40, { confidence: 0.99 }],
    ["Cafe 5", "cafe", 12],
    ...numbered("Corner Cafe", "cafe", [50, 80, 110, 140, 170]),
    ...numbered("Roastery", "coffee_shop", [30, 60, 90, 120, 150, 180]),
    ["Starbucks", "coffee_shop", 200, { brand: "Starbucks", bearing: 180 }],
    [
      "Peet's on Mission",
      "coffee_shop",
      235,
      { brand: "Peet's Coffee", status: "open", bearing: 270 },
    ],
    ["Just Outside Cafe", "cafe", 265, { bearing: 200 }],
    ["Shuttered Cafe", "cafe", 70, { status: "permanently_closed" }],
    ["Resting Roastery", "coffee_shop", 75, { status: "temporarily_closed" }],
    ["Café Łódź", "restaurant", 100, { common: { ru: "Кафе Лодзь", ja: "ウッチ食堂" } }],
    ["Slice House", "pizza_restaurant", 130],
    ["La Esquina", "taqueria", 160],
    ["Leaf", "salad_bar", 165],
    ["The Last Word", "bar", 190],
    ["Walgreens", "pharmacy", 210, { brand: "Walgreens" }],
    ["Third Street Chemist", "pharmacy", 215],
    ["Fresh Market", "grocery_store", 220],
    ["Iron Works", "gym", 225],
    ["Unlabelled Door", undefined, 95],
    ["St. Brendan's Hospital", "hospital", 200, { confidence: 0.98, bearing: 90 }],
    ["ST BRENDANS HOSPITAL", "hospital", 215, { confidence: 0.7, bearing: 90 }],
    ["St. Brendan's Hospital Emergency", "hospital", 230, { confidence: 0.8, bearing: 90 }],
    ["Harbour Hospital", "hospital", 205, { bearing: 95 }],
    ["Doubtful Infirmary", "hospital", 150, { confidence: 0.3, bearing: 300 }],
  ]),
  ...placesAround(FERRY_BUILDING.at, [
    [FERRY_BUILDING.name, "historic_site", 0, { confidence: 0.97 }],
    ["Pier Cafe", "cafe", 40],
    ["Clock Tower Coffee", "coffee_shop", 120],
    ["Starbucks", "coffee_shop", 250, { brand: "Starbucks" }],
    ["Peet's", "coffee_shop", 380, { brand: "Peet's Coffee" }],
    ["Quay Cafe", "cafe", 470],
    ["Hill Cafe", "cafe", 700, { bearing: 300 }],
    ["Wharf Coffee", "coffee_shop", 950, { bearing: 330 }],
    ["Far Cafe", "cafe", 1100, { bearing: 320 }],
  ]),
  // These set the extract's corners, so that the circles above lie inside it.
  place("Golden Gate Bridge", "bridge", [-122.4786, 37.8199], { confidence: 0.99 }),
  place("Bayview Sports", "sporting_goods_store", [-122.37, 37.73]),
];

/** The path of a Parquet file of `PLACES`, for OVERTURE_PLACES. */
export function placesFixture() {
  return overtureFile("place", PLACES);
}
