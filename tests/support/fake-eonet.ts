import { startLoopback } from "./loopback.ts";

const PARAMETERS = ["category", "status", "limit", "days", "start", "end", "bbox"];
const DAY = /^\d{4}-\d\d-\d\d$/;

/** `seen` lists observations: `[day or time, coordinates, magnitude?, unit?]`. */
export function eonetEvent(id, title, category, seen, { source = "GDACS", closed = null } = {}) {
  return {
    id: `EONET_${id}`,
    title,
    description: null,
    closed: closed && `${closed}T00:00:00Z`,
    categories: [{ id: category, title: category }],
    sources: [{ id: source, url: `https://reports.example/${id}` }],
    geometry: seen.map(([when, coordinates, magnitudeValue = null, magnitudeUnit = null]) => ({
      magnitudeValue,
      magnitudeUnit,
      date: DAY.test(when) ? `${when}T00:00:00Z` : when,
      type: Array.isArray(coordinates[0]) ? "Polygon" : "Point",
      coordinates,
    })),
  };
}

/** Invented fires round August of a year. Those of that month in Canada are numbered 1 to 4. */
export function augustFires(year) {
  const fire = (id, title, day, place, size, unit, more) =>
    eonetEvent(id, title, "wildfires", [[`${year}-${day}`, place, size, unit]], more);
  const closed = `${year}-09-20`;
  return [
    fire(1, "Wildfire in Canada 1001", "08-03", [-121.4, 58.9], 18_200, "hectare", { closed }),
    fire(2, "Wildfire in Canada 1002", "08-14", [-105.6, 56.3], 61_500, "hectare", { closed }),
    fire(3, "Caribou Lake Wildfire", "08-14", [-98.2, 55.7], 100_000, "acres", { source: "IRWIN" }),
    fire(4, "Wildfire in Canada 1004", "08-31T23:30:00Z", [-76.1, 52.4], 5300, "hectare", {
      closed,
    }),
    // Inside Canada's box, but not in Canada.
    fire(5, "Elk Ridge Wildfire, Montana", "08-20", [-113.2, 47.1], 250_000, "acres", {
      source: "IRWIN",
    }),
    fire(6, "Wildfire in Canada 1006", "07-31", [-110.3, 59.2], 90_000, "hectare", { closed }),
    fire(7, "Wildfire in Portugal 1007", "08-10", [-7.9, 40.3], 30_000, "hectare", { closed }),
  ];
}

/**
 * NASA's EONET over `events`, with its quirks, and refusing what it does not document. Give `env` to the app.
 * `intercept(url)` may return a Response to send in place of the usual one.
 */
export async function startFakeEonet(events = []) {
  const eonet = { events, intercept: (_url) => undefined };
  const server = await startLoopback((request) => {
    const url = new URL(request.url);
    return eonet.intercept(url) ?? answer(url, eonet.events);
  });
  return Object.assign(eonet, server, { env: { EONET_URL: `${server.url}/api/v3` } });
}

function answer({ pathname, searchParams }, events) {
  const { category, status = "open", limit, start, end, bbox } = Object.fromEntries(searchParams);
  const [west, north, east, south] = bbox?.split(",").map(Number) ?? [-180, 180, 180, -180];
  const isSound =
    [...searchParams.keys()].every((name) => PARAMETERS.includes(name)) &&
    [start, end].every((day) => day === undefined || DAY.test(day)) &&
    ["open", "closed", "all"].includes(status) &&
    [-180 <= west, west < east, east <= 180, south < north].every(Boolean);
  if (pathname !== "/api/v3/events" || !isSound)
    return new Response("Bad request", { status: 400 });

  const inPeriod = ({ date }) =>
    date.slice(0, 10) >= (start ?? "") && date.slice(0, 10) <= (end ?? "9");
  // By the numbers as they are stored, even where those are latitude first.
  const inBox = ({ coordinates }) => {
    const [x, y] = [coordinates].flat(3);
    return !bbox || (x >= west && x <= east && y >= south && y <= north);
  };
  const found = events.filter(
    ({ closed, categories, geometry }) =>
      (status === "all" || (status === "closed") === Boolean(closed)) &&
      (!category || categories.some(({ id }) => category.split(",").includes(id))) &&
      geometry.some(inPeriod) &&
      geometry.some(inBox),
  );
  return new Response(JSON.stringify({ title: "EONET Events", events: found.slice(0, limit) }), {
    headers: { "content-type": "application/rss+xml" },
  });
}
