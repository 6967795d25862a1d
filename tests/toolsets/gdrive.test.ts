import { afterAll, expect, test } from "vitest";
import { useApp } from "../support/app.ts";
import { startFakeDrive } from "../support/fake-drive.ts";
import { workbook } from "../support/files.ts";

const google = (kind) => `application/vnd.google-apps.${kind}`;
const XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const AWKWARD = "O'Neill\\notes";

const gauges = await workbook({
  Gauges: [
    ["gauge", "level"],
    ["Weir", 2.5],
  ],
});
const permissions = [
  { id: "1", type: "user", role: "writer", emailAddress: "editor@example.org" },
  { id: "2", type: "domain", role: "reader", domain: "example.org" },
  { id: "3", type: "anyone", role: "reader" },
];

const drive = await startFakeDrive([
  {
    id: "plan",
    name: "Flood plan",
    mimeType: google("document"),
    exports: { "text/plain": "\uFEFFRaise the levee." },
    permissions,
  },
  { id: "draft", name: "Flood plan draft", mimeType: google("document") },
  { id: "sheet", name: "Gauges", mimeType: google("spreadsheet"), exports: { [XLSX]: gauges } },
  {
    id: "csv",
    name: "wells.csv",
    mimeType: "text/plain",
    body: "name;lat;lon\nOld well;48,2;16,4",
  },
  {
    id: "geo",
    name: "fords.geojson",
    mimeType: "application/octet-stream",
    body: '{"type":"Feature","properties":{"n":1},"geometry":{"type":"Point","coordinates":[1,2]}}',
  },
  {
    id: "link",
    name: "Shortcut",
    mimeType: google("shortcut"),
    shortcutDetails: { targetId: "plan" },
  },
  { id: "odd", name: AWKWARD, mimeType: "text/plain", body: "Escaped.", parent: "below" },
  { id: "pdf", name: "scan.pdf", mimeType: "application/pdf", size: "10", parent: "below" },
]);
afterAll(() => drive.close());
const app = useApp(drive.env);
const mate = async (name, given) =>
  (await app.json("/gdrive/mcp/tools/call", { json: { params: { name, arguments: given } } }))
    .result.raw_result;
const idsOf = (files) => files.map(({ id }) => id);

test("a folder is listed through every page, past a rate limit, on one token", async () => {
  drive.rateLimited = 1;
  expect(idsOf((await mate("list_files_in_folder", {})).files)).toEqual([
    "plan",
    "draft",
    "sheet",
    "csv",
    "geo",
    "link",
  ]);
  const folder_id = "https://drive.google.com/drive/folders/below?usp=sharing";
  expect(idsOf((await mate("list_files_in_folder", { folder_id })).files)).toEqual(["odd", "pdf"]);
  expect(drive.requests.filter(({ url }) => url.pathname === "/token")).toHaveLength(1);
});

test("quotes and backslashes in a search stay text", async () => {
  expect(idsOf((await mate("search_files", { query: AWKWARD })).files)).toEqual(["odd"]);
  expect((await mate("search_files", { query: "x' or name contains 'Flood" })).files).toEqual([]);
  expect(idsOf((await mate("search_files", { query: "levee" })).files)).toEqual(["plan"]);
});

test("a document is read by id, through a shortcut, or by its exact name", async () => {
  const read = {
    status: "success",
    doc_id: "plan",
    doc_name: "Flood plan",
    content: "Raise the levee.",
  };
  expect(await mate("read_google_doc", { doc_id: "link" })).toMatchObject(read);
  expect(await mate("read_google_doc_by_name", { doc_name: "flood plan" })).toMatchObject(read);
  expect((await mate("read_google_doc_by_name", { doc_name: "Flood" })).error_message).toContain(
    "(draft)",
  );
});

test("a Sheet, a CSV and GeoJSON load as tables", async () => {
  const thread = app.thread();
  for (const doc_id of ["sheet", "csv", "geo"]) await thread.call("read_google_doc", { doc_id });
  expect(await thread.rows("gauges")).toEqual([{ gauge: "Weir", level: 2.5 }]);
  expect((await thread.value("wells")).features[0].geometry.coordinates).toEqual([16.4, 48.2]);
  expect(await thread.rows("fords")).toEqual([{ n: 1 }]);
});

test("find_by_name tells one match from several and from none", async () => {
  const find = (name) => mate("find_by_name", { name });
  expect(await find(AWKWARD)).toMatchObject({
    status: "single_match_found",
    file: { id: "odd" },
    content: "Escaped.",
  });
  expect(await find("scan")).toMatchObject({ status: "single_match_found", file: { id: "pdf" } });
  expect(await find("Flood")).toMatchObject({ status: "multiple_matches_found", total_matches: 2 });
  expect(await find("Drought")).toMatchObject({ status: "no_match_found", total_available: 6 });
});

test("metadata and sharing come in MATE's shapes", async () => {
  expect(await mate("get_file_metadata", { file_id: "pdf" })).toMatchObject({
    file_id: "pdf",
    metadata: { size: "10", owners: [] },
  });
  expect(await mate("get_file_sharing_permissions", { file_id: "plan" })).toMatchObject({
    total_permissions: 3,
    shared_with: {
      users: [{ email: "editor@example.org" }],
      groups: [],
      domains: [{ domain: "example.org" }],
      anyone: [{ id: "3" }],
    },
  });
});

test.each([
  ["read_google_doc", { doc_id: "unshared" }, "not shared with reader@project.example"],
  ["read_google_doc", { doc_id: "draft" }, "10 MB"],
  ["read_google_doc", { doc_id: "../about" }, "not a Drive id"],
  ["get_file_sharing_permissions", { file_id: "sheet" }, "Only an editor"],
])("%s with %j says what to do", async (tool, given, advice) => {
  expect((await app.thread().attempt(tool, given)).detail).toContain(advice);
});
