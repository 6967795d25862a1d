// Conversations over real files. Every tool really runs; only the model's part is written here.
// Each answer under test replies to a scene's last question.

const call = (name, parameters) => ({ name, arguments: parameters });
const query = (sql) => call("query", { sql });
const placesNear = (category, km) => [
  call("get_search_area", { place: "@state:place", buffer_km: km }),
  call("places_within_area", { category, area: "@state:search_area" }),
];
const MUSEUM = call("get_place", { place_name: "San Francisco Museum of Modern Art" });
const AIRPORTS = { airports: "uploads/airports.csv" };
const TRAFFIC = { traffic: "uploads/2011_february_us_airport_traffic.csv" };
const QUAKES = { quakes: "uploads/earthquakes.json" };
const WORLD = { world: "uploads/world.gpkg" };

export const SCENES = {
  cafes: {
    turns: [{ ask: "Cafes within 250 m of SFMOMA?", calls: [MUSEUM, ...placesNear("cafe", 0.25)] }],
  },
  narrowed: {
    turns: [
      {
        ask: "Restaurants within 300 m of SFMOMA?",
        calls: [MUSEUM, ...placesNear("restaurant", 0.3)],
        said: "They are on the map.",
      },
      { ask: "Make it 150 m", calls: placesNear("restaurant", 0.15) },
    ],
  },
  airports: {
    files: AIRPORTS,
    turns: [
      {
        ask: "Which states have the most airports?",
        calls: [
          query("SELECT state, count(*) AS airports FROM airports GROUP BY 1 ORDER BY 2 DESC, 1"),
        ],
      },
    ],
  },
  traffic: {
    files: TRAFFIC,
    turns: [
      {
        ask: "What were the busiest airports in February 2011?",
        calls: [
          query("SELECT iata, airport, city, state, cnt AS flights FROM traffic ORDER BY cnt DESC"),
          query(
            "SELECT sum(cnt) AS total_flights, avg(cnt) AS mean_flights, median(cnt) AS median_flights FROM traffic",
          ),
        ],
      },
    ],
  },
  quakes: {
    files: QUAKES,
    turns: [
      {
        ask: "Show the earthquakes of magnitude 2.5 or more",
        calls: [query("SELECT place, mag FROM quakes WHERE mag >= 2.5 ORDER BY mag DESC, place")],
        said: "They are in the table.",
      },
      {
        ask: "Only 4.5 and up, please",
        calls: [
          query(
            "SELECT place, mag, felt, tsunami FROM quakes WHERE mag >= 4.5 ORDER BY mag DESC, place",
          ),
        ],
      },
    ],
  },
  africa: {
    files: WORLD,
    turns: [
      {
        ask: "Rank Africa's countries by population, with area and density",
        calls: [
          query(
            "SELECT name_long AS country, pop AS population, area_km2, pop / area_km2 AS people_per_km2, lifeExp AS life_expectancy FROM world WHERE continent = 'Africa' ORDER BY pop DESC NULLS LAST",
          ),
        ],
      },
    ],
  },
  continents: {
    files: WORLD,
    turns: [
      {
        ask: "Summarise the file by continent",
        calls: [
          query(
            "SELECT continent, count(*) AS countries, sum(pop) AS population, round(sum(area_km2)) AS area_km2, round(avg(gdpPercap)) AS mean_gdp_per_capita FROM world GROUP BY 1 ORDER BY 3 DESC NULLS LAST",
          ),
        ],
      },
    ],
  },
  dutch: {
    files: { adressen: "uploads/dutch_addresses_shape_28992.zip" },
    turns: [
      {
        ask: "Hoeveel adressen per woonplaats, en welke straten zijn het grootst?",
        calls: [
          query("SELECT woonplaats, count(*) AS adressen FROM adressen GROUP BY 1 ORDER BY 2 DESC"),
          query(
            "SELECT straatnaam, woonplaats, count(*) AS adressen FROM adressen GROUP BY 1, 2 ORDER BY 3 DESC, 1",
          ),
        ],
      },
    ],
  },
  saltLake: {
    files: {
      new_places: "overture/places-salt-lake-flat.geojson",
      divisions: "overture/divisions-salt-lake.geojson",
    },
    turns: [
      {
        ask: "How many of the new places are in the city and the county, and what kinds are they?",
        calls: [
          query(
            "SELECT d.name, count(*) AS places, count(*) FILTER (p.category = 'park') AS parks, round(any_value(d.m2) / 1e4) AS area_ha FROM (SELECT *, area_m2(geometry) AS m2 FROM divisions WHERE name LIKE 'Salt Lake%') d JOIN new_places p ON ST_Contains(d.geometry, p.geometry) GROUP BY 1 ORDER BY 2",
          ),
          query(
            "SELECT category, count(*) AS places, round(avg(confidence), 2) AS mean_confidence FROM new_places WHERE category IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1",
          ),
        ],
      },
    ],
  },
  towns: {
    turns: [
      {
        ask: "Chart France's towns by population",
        calls: [
          query(
            "SELECT name, population FROM towns WHERE country = 'France' ORDER BY population DESC",
          ),
        ],
      },
    ],
  },
  counties: {
    turns: [
      {
        ask: "Which are Utah's largest counties?",
        calls: [
          query(
            "SELECT name, round(area_m2(geometry) / 1e6, 1) AS area_km2 FROM us_counties WHERE state_postal = 'UT' ORDER BY 2 DESC",
          ),
        ],
      },
    ],
  },
  typed: {
    files: AIRPORTS,
    turns: [
      {
        ask: "Compare Texas, California and Alaska",
        calls: [
          query(
            "SELECT a.state, count(*) AS airports, any_value(p.residents) AS residents FROM airports a JOIN (VALUES ('TX', 30503301), ('CA', 38965193), ('AK', 733406)) p(state, residents) USING (state) GROUP BY 1 ORDER BY 1",
          ),
          query(
            "SELECT 48200 AS pilots, count(*) AS airports, count(DISTINCT city) AS cities FROM airports WHERE state = 'TX'",
          ),
        ],
        said: "The comparison is in the table.",
      },
      {
        ask: "And relative to their size?",
        calls: [
          query(
            "SELECT state, airports, residents AS people, round(airports * 1e6 / residents, 1) AS per_million FROM rows_1",
          ),
          query(
            "SELECT pilots AS licensed, airports, cities, round(pilots / airports) AS pilots_per_airport FROM rows_2",
          ),
        ],
      },
    ],
  },
  picture: {
    picture:
      "A car park with about 64 cars and 17 trucks beside a warehouse some 120 m long. Trees cover roughly 35% of the frame.",
    turns: [
      {
        ask: "What is in my photo, and which hotels are within 300 m of SFMOMA?",
        calls: [
          call("interpret_image", { image: "@state:photo" }),
          MUSEUM,
          ...placesNear("hotel", 0.3),
        ],
      },
    ],
  },
};
