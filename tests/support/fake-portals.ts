import { startLoopback } from "./loopback.ts";
import { matcher } from "./sql-condition.ts";

/** A fake whose `state` can be changed in a test. `intercept(parameters, path)` may answer in its place. */
export async function startFake(state, answer) {
  const fake = {
    reset: () => Object.assign(fake, { intercept: undefined, asked: [] }, structuredClone(state)),
  };
  const server = await startLoopback((request) => {
    const { pathname, searchParams } = new URL(request.url);
    const given = Object.fromEntries(searchParams);
    fake.asked.push(given);
    return fake.intercept?.(given, pathname) ?? answer(given, pathname, fake, request);
  });
  return Object.assign(fake.reset(), server, { host: new URL(server.url).host });
}

const PAGE = "<!DOCTYPE html><html><body>A portal's page</body></html>";

/** Socrata with the data set `abcd-1234`. It gives 10 rows at most, and keeps no order unless asked. */
export function startSocrata(features) {
  const types = {
    well: "number",
    name: "text",
    kind: "text",
    code: "text",
    depth: "number",
    drilled: "calendar_date",
    spot: "point",
  };
  const view = {
    id: "abcd-1234",
    name: "Wells",
    attribution: "Water Board",
    license: { name: "Public Domain" },
    rowsUpdatedAt: 1_700_000_000,
    columns: Object.entries({ ...types, ":@computed_region_a": "number" }).map(
      ([fieldName, dataTypeName]) => ({ fieldName, dataTypeName }),
    ),
  };
  const failure = (status, message) =>
    Response.json({ error: true, message }, { status, headers: { "x-socrata-requestid": "1" } });
  const within_box = ({ coordinates: [x, y] }, north, west, south, east) =>
    x >= west && x <= east && y >= south && y <= north;
  const written = (row) =>
    Object.fromEntries(
      Object.entries(row)
        .filter(([, cell]) => cell !== null)
        .map(([name, cell]) => [name, typeof cell === "number" ? String(cell) : cell]),
    );

  return startFake({ view, features }, (given, path, fake) => {
    if (path === "/api/views/abcd-1234.json") return Response.json(fake.view);
    if (path.startsWith("/api/views/")) return failure(404, "Not found");
    if (path.startsWith("/api/v3/")) return failure(403, "An app token is needed");
    if (path !== "/resource/abcd-1234.json") return new Response(PAGE);
    const {
      $select,
      $where = "1=1",
      $order,
      $limit = 1000,
      $offset = 0,
      $group,
      ...others
    } = given;
    if (Object.keys(others).length)
      return failure(400, `Unrecognized arguments ${Object.keys(others)}`);
    let rows = fake.features.map(({ properties, geometry }) => ({
      ...properties,
      drilled: `${properties.drilled}T00:00:00.000`,
      spot: geometry,
    }));
    try {
      rows = rows.filter(
        matcher($where.replace(/(T[\d:]{8})'/g, "$1.000'"), Object.keys(types), { within_box }),
      );
    } catch (error) {
      return failure(400, error.message);
    }
    if ($select === "count(*)") return Response.json([{ count: String(rows.length) }]);
    if ($group)
      rows = [...new Set(rows.map((row) => row[$group]))].map((key) => ({
        [$group]: key,
        count: rows.filter((row) => row[$group] === key).length,
      }));
    else if ($order !== ":id" && fake.asked.length % 2) rows.reverse();
    return Response.json(rows.slice(Number($offset)).slice(0, Math.min(10, $limit)).map(written));
  });
}

/** CKAN under `/data`, with the data set `wells`. Its datastore gives 10 rows at most. */
export function startCkan(features) {
  const records = features.map(({ properties, geometry: { coordinates } }, at) => ({
    _id: at + 1,
    ...properties,
    lon: coordinates[0],
    lat: coordinates[1],
  }));
  const fields = Object.entries(records[0]).map(([id, cell]) => ({
    id,
    type: typeof cell === "number" ? "numeric" : "text",
  }));
  const resources = [
    { id: "r1", name: "All wells", format: "CSV", url: "/files/r1.csv", datastore_active: true },
    { id: "r2", name: "Report", format: "PDF", url: "/files/r2.pdf" },
  ];
  const success = (result) => Response.json({ success: true, result });

  return startFake({ resources }, (given, path, fake) => {
    const action = path.replace("/data/api/3/action/", "");
    if (action === "package_show" && given.id === "wells")
      return success({
        title: "Wells",
        license_title: "Open Government Licence",
        organization: { title: "Water Board" },
        resources: fake.resources,
      });
    if (action === "resource_show") return success({ package_id: "wells" });
    if (action === "datastore_search" && given.resource_id === "r1") {
      const filters = Object.entries(JSON.parse(given.filters ?? "{}"));
      const rows = records.filter((row) =>
        filters.every(([name, wanted]) => [wanted].flat().includes(row[name])),
      );
      if (given.sort !== "_id" && fake.asked.length % 2) rows.reverse();
      return success({
        fields,
        total: rows.length,
        records: rows.slice(Number(given.offset ?? 0)).slice(0, Math.min(10, given.limit ?? 100)),
      });
    }
    if (path === "/files/r1.csv")
      return new Response(
        [Object.keys(records[0]), ...records.map(Object.values)]
          .map((row) => row.slice(1))
          .join("\n"),
      );
    return path === action
      ? new Response(PAGE)
      : Response.json({ success: false, error: { message: "Not found" } }, { status: 404 });
  });
}

/** Google Sheets with the sheet `open`, whose `tabs` are CSV by gid. Any other asks for a login. */
export function startSheets(tabs, workbook) {
  return startFake({}, ({ format, output = format, gid }, path, fake) => {
    const named = (content, name) =>
      new Response(content, {
        headers: { "content-disposition": `attachment; filename="${name}"` },
      });
    if (path === "/content")
      return output === "xlsx"
        ? named(workbook, "Budget.xlsx")
        : named(tabs[gid ?? 0], "Budget - tab.csv");
    if (!/^\/spreadsheets\/d\/(open\/export|e\/open\/pub)$/.test(path))
      return new Response("<!doctype html><html>Sign in</html>");
    return Response.redirect(
      `${fake.url}/content?format=${output}${gid ? `&gid=${gid}` : ""}`,
      307,
    );
  });
}

/** The bucket `open`, by path. `objects` are bytes by key. A listing gives two at a time. */
export function startBucket() {
  return startFake({ objects: {}, sent: 0, takesRanges: true }, (given, path, fake, request) => {
    if (path === "/open/" && given["list-type"] === "2") {
      const from = Number(given["continuation-token"] ?? 0);
      const keys = Object.keys(fake.objects)
        .filter((key) => key.startsWith(given.prefix ?? ""))
        .sort()
        .slice(from);
      const more =
        keys.length > 2
          ? `<IsTruncated>true</IsTruncated><NextContinuationToken>${from + 2}</NextContinuationToken>`
          : "";
      return new Response(
        `<ListBucketResult>${more}${keys
          .slice(0, 2)
          .map((key) => `<Contents><Key>${key}</Key></Contents>`)
          .join("")}</ListBucketResult>`,
      );
    }
    const whole = fake.objects[decodeURIComponent(path.replace("/open/", ""))];
    if (!whole)
      return new Response("<Error><Message>No such key</Message></Error>", { status: 404 });
    const [, start, end] =
      (fake.takesRanges && /^bytes=(\d+)-(\d+)$/.exec(request.headers.get("range"))) || [];
    const body = start ? whole.subarray(Number(start), Number(end) + 1) : whole;
    fake.sent += body.length;
    const headers = {
      etag: `"${fake.version ?? 1}"`,
      ...(start && { "content-range": `bytes ${start}-${end}/${whole.length}` }),
    };
    return new Response(body, { status: start ? 206 : 200, headers });
  });
}
