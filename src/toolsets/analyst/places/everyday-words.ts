/**
 * What people say, in the singular, and the categories that it means. Overture renames categories
 * between releases, so each list has the names of old and new ones. Subtypes need not be listed.
 */
const MEANINGS: Record<string, string> = {
  "cafe, coffee, coffee shop, coffeeshop, coffee house, coffeehouse, coffee place":
    "cafe coffee_shop",
  "restaurant, eatery, place to eat, food, dining": "restaurant",
  "fast food, takeaway, takeout": "fast_food_restaurant",
  "pizza, pizzeria, pizza place": "pizza_restaurant",
  "bar, pub": "bar pub",
  "nightclub, night club": "dance_club",
  bakery: "bakery",
  "ice cream, gelato": "ice_cream_shop",
  "supermarket, grocery, grocery store, grocer, food store": "supermarket grocery_store",
  "convenience store, corner shop, corner store": "convenience_store",
  "liquor store, off licence, bottle shop": "liquor_store",
  "shop, store, retail, shopping": "shopping retail store shop",
  "mall, shopping mall, shopping centre, shopping center": "shopping_mall shopping_center",
  "bookshop, book shop, bookstore, book store": "bookstore",
  "clothes shop, clothing store, clothes store, clothing": "clothing_store",
  "sports shop, sports store, sporting goods, sporting goods store":
    "sporting_goods sporting_goods_store sports_wear",
  "bike shop, bicycle shop, bike store": "bicycle_shop bike_store",
  "hardware store, diy store": "hardware_store",
  "pharmacy, chemist, drugstore, drug store": "pharmacy drugstore pharmacy_and_drug_store",
  hospital: "hospital",
  "clinic, health centre, health center, medical centre, medical center":
    "clinic medical_center outpatient_care_facility walk_in_clinic urgent_care_clinic",
  "doctor, gp, physician": "doctor doctors_office family_practice primary_care_or_general_clinic",
  dentist: "dentist dental_clinic general_dentistry",
  "vet, veterinarian": "veterinarian veterinary_care",
  "gym, fitness centre, fitness center, health club": "gym fitness_studio",
  "swimming pool, pool": "swimming_pool",
  "park, green space": "park",
  playground: "playground",
  school: "school elementary_school middle_school high_school private_school public_school",
  "university, college": "college_university",
  "nursery, daycare, day care, childcare, child care, preschool, kindergarten":
    "preschool kindergarten day_care_preschool child_care_and_day_care",
  library: "library",
  museum: "museum",
  "gallery, art gallery": "art_gallery",
  "cinema, movie theater, movie theatre": "cinema movie_theater",
  "theatre, theater": "theatre theatre_venue",
  "landmark, historic site": "landmark_and_historical_building historic_site monument",
  hotel: "hotel",
  "accommodation, lodging, place to stay":
    "lodging accommodation hotel motel hostel bed_and_breakfast",
  bank: "bank banks bank_credit_union bank_or_credit_union credit_union",
  "atm, cash machine, cashpoint": "atm atms",
  "post office": "post_office",
  "police, police station": "police_station police_department",
  "fire station": "fire_station fire_department",
  church: "church church_cathedral christian_place_of_worship",
  mosque: "mosque muslim_place_of_worship",
  synagogue: "synagogue jewish_place_of_worship",
  "gas station, petrol station, fuel station, filling station": "gas_station",
  "ev charger, charging station, ev charging": "ev_charging_station",
  "parking, car park, parking lot, parking garage": "parking",
  "train station, railway station, rail station": "train_station",
  "metro, metro station, subway station, tube station":
    "metro_station light_rail_and_subway_station light_rail_and_subway_stations",
  "bus station": "bus_station",
  airport: "airport",
  "hairdresser, hair salon, barber, barbershop": "hair_salon barber",
  "laundry, laundromat, launderette": "laundromat laundry_service laundry_services",
  "toilet, restroom, public toilet": "public_toilet public_restroom public_restrooms",
  "lawyer, law firm, attorney": "lawyer attorney_or_law_firm",
};

export const EVERYDAY_WORDS: ReadonlyMap<string, string[]> = new Map(
  Object.entries(MEANINGS).flatMap(([words, categories]) =>
    words.split(", ").map((word) => [word, categories.split(" ")] as const),
  ),
);

/** Where data has no hierarchy, a subtype is known by its ending. These end so, but are not one. */
export const FALSE_SUBTYPES: Readonly<Record<string, string[]>> = {
  bar: ["salad", "smoothie_juice", "oxygen", "hair_color", "milk", "milkshake"],
  park: ["rv", "mobile_home", "holiday", "trampoline", "water", "amusement", "atv_recreation"],
  hospital: ["animal", "emergency_pet"],
  school: ["driving", "traffic", "dui", "dance", "surfing", "flight", "bartending", "cooking"],
  banks: ["food"],
  bank: ["food"],
};
