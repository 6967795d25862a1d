import { execFile } from "node:child_process";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { fromBufferPromise } from "yauzl";
import { ZipFile } from "yazl";

const run = promisify(execFile);

/** Settings under which the spatial extension is not found. */
export const NO_SPATIAL = { DUCKDB_EXTENSION_DIR: join(tmpdir(), "plumbline-no-extensions") };

/** `{name: content}` as a zip archive. */
export function zip(files, options) {
  const archive = new ZipFile();
  for (const [name, content] of Object.entries(files))
    archive.addBuffer(Buffer.from(content), name, options);
  archive.end();
  return buffer(archive.outputStream);
}

/** A zip archive as `{name: content}`. */
export async function unzip(bytes) {
  const archive = await fromBufferPromise(Buffer.from(bytes));
  const files = {};
  for await (const entry of archive.eachEntry())
    files[entry.fileName] = await buffer(await archive.openReadStreamPromise(entry));
  return files;
}

/**
 * `{sheet: rows}` as an XLSX file with shared strings, as Excel writes them.
 * A cell may be `{value, format}` or `{formula, value?}`.
 */
export function workbook(sheets, { from1904 = false } = {}) {
  const escaped = (text) => text.replace(/[&<"]/g, (found) => `&#${found.charCodeAt(0)};`);
  const strings = [];
  const formats = [];
  const cell = (given, reference) => {
    if (given === null) return "";
    const { value, format, formula } = typeof given === "object" ? given : { value: given };
    if (typeof value === "string")
      return `<c r="${reference}" t="s"><v>${strings.push(value) - 1}</v></c>`;
    const content =
      (formula ? `<f>${formula}</f>` : "") + (value === undefined ? "" : `<v>${value}</v>`);
    return `<c r="${reference}" s="${format ? formats.push(format) : 0}">${content}</c>`;
  };
  const row = (cells, index) =>
    `<row r="${index + 1}">${cells.map((one, at) => cell(one, String.fromCharCode(65 + at) + (index + 1))).join("")}</row>`;
  const each = (items, write) => items.map(write).join("");
  const names = Object.keys(sheets);
  const parts = names.map((name, at) => [
    `xl/worksheets/sheet${at}.xml`,
    `<worksheet><sheetData>${each(sheets[name], row)}</sheetData></worksheet>`,
  ]);
  return zip({
    ...Object.fromEntries(parts),
    "xl/workbook.xml": `<workbook xmlns:r="r"><workbookPr date1904="${from1904}"/><sheets>
      ${each(names, (name, at) => `<sheet name="${name}" r:id="s${at}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>
      ${each(names, (_, at) => `<Relationship Id="s${at}" Target="worksheets/sheet${at}.xml"/>`)}</Relationships>`,
    "xl/sharedStrings.xml": `<sst>${each(strings, (text) => `<si><t>${escaped(text)}</t></si>`)}</sst>`,
    "xl/styles.xml": `<styleSheet>
      <numFmts>${each(formats, (code, at) => `<numFmt numFmtId="${164 + at}" formatCode="${escaped(code)}"/>`)}</numFmts>
      <cellXfs><xf numFmtId="0"/>${each(formats, (_, at) => `<xf numFmtId="${164 + at}"/>`)}</cellXfs></styleSheet>`,
  });
}

export const feature = (geometry, properties = {}) => ({ type: "Feature", properties, geometry });
export const collection = (features, others = {}) =>
  JSON.stringify({ type: "FeatureCollection", ...others, features });
export const point = (...coordinates) => ({ type: "Point", coordinates });
export const polygon = (...ring) => ({ type: "Polygon", coordinates: [[...ring, ring[0]]] });
export const box = (west, south, east, north) =>
  polygon([west, south], [east, south], [east, north], [west, north]);

/** The reply to an upload that should fail: `{status, error, detail}`. */
export async function refusedUpload(app, name, content, fields = {}) {
  const body = new FormData();
  body.set("file", new Blob([content]), name);
  for (const [field, value] of Object.entries(fields)) body.set(field, value);
  const response = await app.request(`${app.thread().path}/files`, { method: "POST", body });
  return { status: response.status, ...(await response.json()) };
}

export async function exported(app, thread, name, format) {
  const response = await app.request(`${thread.path}/state/${name}?format=${format}`);
  if (!response.ok) throw new Error(await response.text());
  return Buffer.from(await response.arrayBuffer());
}

async function inFolder(files, work) {
  const cwd = await mkdtemp(join(tmpdir(), "plumbline-files-"));
  try {
    for (const [name, content] of Object.entries(files)) await writeFile(join(cwd, name), content);
    return await work(cwd);
  } finally {
    await rm(cwd, { recursive: true });
  }
}

/** Runs ogr2ogr once for each list of arguments, among `files`, and gives every file there. */
export function convertWithGdal(files, ...commands) {
  return inFolder(files, async (cwd) => {
    for (const command of commands) await run("ogr2ogr", command, { cwd });
    const names = await readdir(cwd);
    return Object.fromEntries(
      await Promise.all(names.map(async (name) => [name, await readFile(join(cwd, name))])),
    );
  });
}

/** What GDAL makes of a file: ogrinfo's summary of every layer, and the first one's features. */
export function readWithGdal(name, content) {
  return inFolder({ [name]: content }, async (cwd) => {
    const options = { cwd, maxBuffer: 1e8 };
    const { stdout: summary, stderr: warnings } = await run(
      "ogrinfo",
      ["-so", "-al", name],
      options,
    );
    const layer = /Layer name: (.*)/.exec(summary)[1];
    const { stdout } = await run("ogr2ogr", ["-f", "GeoJSON", "/vsistdout/", name, layer], options);
    return { summary, warnings, features: JSON.parse(stdout).features };
  });
}

export const DEPOTS = `name,crates,lon,lat
Alfama,120,-9.13,38.712
Belém,45,-9.206,38.697
Chiado,300,-9.142,38.71
Estrela,80,-9.16,38.713
`;
