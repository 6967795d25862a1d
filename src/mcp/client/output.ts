import { writeFile } from "node:fs/promises";
import type { CallToolResult } from "@modelcontextprotocol/client";
import { isRecord, nestsDeeperThan, parseJson } from "../../base/json.ts";
import { Problem } from "../../base/problem.ts";
import { cut } from "../../base/text.ts";
import { importImage } from "../../formats/image/index.ts";
import { featuresOf, isGeoJson } from "../../geometry/geojson.ts";
import { Draft } from "../../state/drafts.ts";
import { hideSecrets, withoutSecrets } from "../../tools/secrets.ts";
import type { ToolContext } from "../../tools/tool.ts";

const STORED_FROM_BYTES = 2000;
const MAX_FIELDS = 12;
const MAX_NESTING = 64;

type Fields = Record<string, unknown>;

/** A copy with no secret in it, whether in its data or in JSON that was sent as text. */
export function cleanResult(result: CallToolResult, secrets: string[]): CallToolResult {
  const clean = (data: unknown) => {
    if (!nestsDeeperThan(data, MAX_NESTING)) return withoutSecrets(data, secrets);
    throw new Problem("too_deep", `The result nests more than ${MAX_NESTING} levels deep.`);
  };
  const cleanText = (text: string) => {
    const data = parseJson(text);
    return typeof data === "object" ? JSON.stringify(clean(data)) : hideSecrets(text, secrets);
  };
  // From 2026-07-28 it may be any JSON, such as a list of rows.
  const given = result.structuredContent;
  const structured = given == null || isRecord(given) ? given : { result: given };
  const [structuredContent, _meta] = [structured, result._meta]
    .map(clean)
    .map((data) => (isRecord(data) ? data : undefined));
  const content = result.content.map((block) => {
    if (block.type === "text") return { ...block, text: cleanText(block.text) };
    if (block.type === "resource_link") return { ...block, uri: hideSecrets(block.uri, secrets) };
    if (block.type !== "resource" || !("text" in block.resource)) return block;
    return { ...block, resource: { ...block.resource, text: cleanText(block.resource.text) } };
  });
  return { content, structuredContent, _meta, isError: result.isError };
}

/** What is small is said to the model. Large fields, GeoJSON and pictures are stored. */
export async function toOutput(
  result: CallToolResult,
  context: ToolContext,
): Promise<{ message: string } & Fields> {
  const texts = result.content.flatMap(textOf);
  const parsed = texts.map(parseJson).filter((data) => typeof data === "object" && data !== null);
  // Some servers send a list as one block for each item.
  const data = result.structuredContent ?? (parsed.length > 1 ? parsed : parsed[0]);
  const { message, ...given } = fieldsOf(data);
  // Another Plumbline's handles would mean nothing here.
  if (JSON.stringify(given.values ?? "").includes('"uri":"plumbline://')) delete given.values;
  const prose = texts.filter((text) => typeof parseJson(text) !== "object").join("\n");
  if (result.isError || (typeof given.error === "string" && typeof given.detail === "string"))
    throw failureOf(given, texts.join("\n"));

  const said = typeof message === "string" ? message : prose;
  const large: Fields = isLarge(said) ? { text: Draft.json(said, { previewRows: 0 }) } : {};
  const small: Fields = typeof message === "string" ? {} : { message };
  for (const [name, item] of Object.entries(given)) {
    if (item === said) continue;
    if (deservesStoring(item)) large[name] = draftOf(item);
    else small[name] = item;
  }
  const rest = JSON.stringify(small);
  if (Object.keys(large).length > MAX_FIELDS) return { message: said, result: Draft.json(data) };
  if (isLarge(rest)) large.details = Draft.json(small, { previewRows: 0 });
  const fields = { ...large, ...(await pictures(result, context)) };
  return {
    ...fields,
    message: [said, rest !== "{}" && rest].filter(Boolean).join("\n") || "Done.",
  };
}

function textOf(block: CallToolResult["content"][number]): string[] {
  if (block.type === "text") return [block.text];
  if (block.type === "resource_link") return [`${block.name}: ${block.uri}`];
  if (block.type === "resource" && "text" in block.resource) return [block.resource.text];
  return isPicture(block) ? [] : [`(One ${block.type} was sent, which cannot be shown.)`];
}

/** Looks through a wrapper such as `{data: {rows, total}}`, so that its rows become a table. */
function fieldsOf(data: unknown): Fields {
  if (data === undefined) return {};
  if (!isRecord(data) || isGeoJson(data)) return { result: data };
  return Object.fromEntries(
    Object.entries(data).flatMap(([name, written]) => {
      const item = typeof written === "string" && isLarge(written) ? asData(written) : written;
      const isWrapper = isRecord(item) && !isGeoJson(item) && Object.values(item).some(isTabular);
      if (!isWrapper || !isLarge(item)) return [[name, item]];
      return Object.entries(item).map(([part, inner]) => [`${name}_${part}`, inner]);
    }),
  );
}

function asData(text: string): unknown {
  const data = parseJson(text);
  return typeof data === "object" ? withoutSecrets(data, []) : text;
}

function isTabular(item: unknown): boolean {
  return isGeoJson(item) || (Array.isArray(item) && item.length > 0 && item.every(isRecord));
}

function isLarge(item: unknown): boolean {
  return Buffer.byteLength(JSON.stringify(item) ?? "") >= STORED_FROM_BYTES;
}

function deservesStoring(item: unknown): boolean {
  return isGeoJson(item) || isLarge(item);
}

/** GeoJSON that is not in longitude and latitude is kept too, as a document. */
function draftOf(item: unknown): Draft {
  const features = Array.isArray(item) && item.length > 0 && item.every(isGeoJson);
  const content = features ? { type: "FeatureCollection", features: item } : item;
  try {
    if (isGeoJson(content)) featuresOf(content);
    return Draft.from(content);
  } catch {
    return Draft.json(item);
  }
}

function isPicture(block: { type: string; mimeType?: string }): boolean {
  return block.type === "image" && /^image\/(png|jpeg)$/.test(block.mimeType ?? "");
}

async function pictures({ content }: CallToolResult, context: ToolContext): Promise<Fields> {
  const fields: Fields = {};
  const blocks = content.filter((block) => block.type === "image").filter(isPicture);
  for (const [index, { data }] of blocks.slice(0, MAX_FIELDS).entries()) {
    const file = await context.scratch("image");
    await writeFile(file, Buffer.from(data, "base64"));
    fields[index ? `image_${index + 1}` : "image"] = await importImage(file, context);
  }
  return fields;
}

function failureOf({ error, detail, fix_hint }: Fields, text: string): Problem {
  if (typeof error !== "string" || typeof detail !== "string")
    return new Problem("server_error", text || "The tool failed and gave no reason.");
  const fixHint = typeof fix_hint === "string" ? cut(fix_hint, 500) : undefined;
  return new Problem(cut(error, 64), detail, { fixHint });
}
