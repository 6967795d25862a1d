import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../src/base/package.ts";

/** A part may import its own files, and those of any later row. */
const ROWS = [
  ["cli", "index.ts"],
  ["app.ts"],
  ["http"],
  ["mcp"],
  ["report"],
  ["replay"],
  ["runs"],
  ["agent"],
  ["citations"],
  ["toolsets"],
  ["tools"],
  ["models", "sources"],
  ["formats"],
  ["state"],
  ["duckdb", "postgres", "outbound", "raster", "routing"],
  ["geometry", "statistics"],
  ["config"],
  ["map", "transcript"],
  ["wire"],
  ["base", "geoui"],
];

const root = packagePath("");
const imports = ["src", "web"].flatMap((top) =>
  readdirSync(join(root, top), { recursive: true })
    .filter((name) => /\.tsx?$/.test(name))
    .flatMap((name) => {
      const file = join(top, name);
      const specifiers = readFileSync(join(root, file), "utf8").matchAll(
        /(?:from |import ?\(?)"([^"\s]+)"/g,
      );
      return [...specifiers].map(([, specifier]) => ({
        from: file.split(sep),
        to: specifier.startsWith(".")
          ? relative(root, join(root, dirname(file), specifier)).split(sep)
          : [specifier],
      }));
    }),
);

const offenders = (isWrong) =>
  imports.filter(isWrong).map(({ from, to }) => `${from.join("/")} → ${to.join("/")}`);
const rowOf = (part) => ROWS.findIndex((row) => row.includes(part));

test("imports go one way", () => {
  expect(imports.length).toBeGreaterThan(500);
  const upwards = ({ from, to }) =>
    from[1] !== to[1] && (rowOf(from[1]) < 0 || rowOf(to[1]) <= rowOf(from[1]));
  expect(
    offenders((each) => each.from[0] === "src" && each.to[0] === "src" && upwards(each)),
  ).toEqual([]);
});

test("the page imports only what is shared with it", () => {
  const shared = ["map", "transcript", "wire", "geoui", "base"];
  expect(
    offenders(({ from, to }) => from[0] === "web" && to[0] === "src" && !shared.includes(to[1])),
    "but for the routes' types",
  ).toEqual(["web/client/api.ts → src/http/resources.ts"]);
});

test("toolsets do not import each other", () => {
  const toolsetOf = (path) => path[1] === "toolsets" && path.length > 3 && path[2];
  expect(
    offenders(({ from, to }) => toolsetOf(from) && toolsetOf(to) && from[2] !== to[2]),
  ).toEqual([]);
});

test("LangGraph stays in the agent", () => {
  expect(
    offenders(({ from, to }) => to[0].startsWith("@langchain/langgraph") && from[1] !== "agent"),
  ).toEqual([]);
});

test("signals are joined in one place, which hands on who is told of waits", () => {
  const files = new Set(imports.flatMap(({ from }) => (from[0] === "src" ? join(...from) : [])));
  const joins = (file) => readFileSync(join(root, file), "utf8").includes("AbortSignal.any(");
  expect([...files].filter(joins)).toEqual([join("src", "base", "waiting.ts")]);
});

test("no file imports itself, however indirectly", () => {
  const needs = new Map();
  for (const { from, to } of imports) {
    needs.set(from.join("/"), [...(needs.get(from.join("/")) ?? []), to.join("/")]);
  }
  const cleared = new Set();
  const cycles = [];
  function visit(file, path) {
    if (path.includes(file)) return cycles.push([...path.slice(path.indexOf(file)), file]);
    if (cleared.has(file)) return;
    for (const next of needs.get(file) ?? []) visit(next, [...path, file]);
    cleared.add(file);
  }
  for (const file of needs.keys()) visit(file, []);
  expect(cycles).toEqual([]);
});

test("each folder of tests is named for a folder of the source, or for a kind of test", () => {
  const kinds = ["bench", "e2e", "eval", "faults", "jobs", "support", "upgrades"];
  const foldersOf = (top) =>
    readdirSync(join(root, top), { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => name);
  const known = [...foldersOf("src"), ...kinds];
  expect(foldersOf("tests").filter((name) => !known.includes(name))).toEqual([]);
});

test("the server imports only packages that an install has", () => {
  const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(root, "package.json")));
  // GeoJSON's package holds nothing but types.
  const installed = [...Object.keys({ ...dependencies, ...peerDependencies }), "geojson"];
  const isMissing = ([specifier, ...path]) =>
    path.length === 0 &&
    !specifier.startsWith("node:") &&
    !installed.some((name) => `${specifier}/`.startsWith(`${name}/`));
  expect(offenders(({ from, to }) => from[0] === "src" && isMissing(to))).toEqual([]);
});
