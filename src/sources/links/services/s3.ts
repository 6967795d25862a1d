import { unescape as unescapePath } from "node:querystring";
import { Problem } from "../../../base/problem.ts";
import { count } from "../../../base/text.ts";
import { childText, elementsIn } from "../../../base/xml.ts";
import { withParameters } from "../address.ts";
import type { LinkJob, Service } from "../service.ts";
import { refusal } from "../web.ts";
import { openParquet, type Part } from "./parquet/index.ts";

const BUCKET_HOST = /\.s3[.-]([\w-]+\.)?amazonaws\.com$/;
const PARQUET = /(^|\/)[^_./][^/]*\.(geo)?parquet$/i;
/** Their folders keep files that are no longer part of the table. */
const TABLE_FORMAT = /(^|\/)(_delta_log\/|\.hoodie\/|metadata\/.*\.metadata\.json$)/;
const MAX_KEYS = 5000;

/** An object in a public bucket, or a folder of Parquet files. */
export const s3: Service = {
  recognises: ({ protocol, hostname, pathname }) =>
    protocol === "s3:" || (BUCKET_HOST.test(hostname) && /\/$|\*/.test(pathname)),
  async open(url, job) {
    const key = unescapePath(url.pathname.slice(1));
    const bucket = bucketOf(url, job);
    const addressOf = (name: string) =>
      new URL(`${bucket}/${name.split("/").map(encodeURIComponent).join("/")}`);
    const [before = "", ...wild] = key.split("*");
    if (wild.length === 0 && /\.[a-z]\w*$/i.test(key)) return { link: addressOf(key) };

    const prefix = wild.length ? before : key.replace(/(?<=[^/])$/, "/");
    const keys = await list(bucket, prefix, job);
    if (keys.some((name) => TABLE_FORMAT.test(name)))
      throw new Problem(
        "load_failed",
        "That folder is a Delta, Iceberg or Hudi table, whose files may hold deleted rows. Export it as plain Parquet.",
      );
    const parts = keys
      .filter((name) => PARQUET.test(name) && fits(name, key))
      .map(
        (name): Part => ({
          url: addressOf(name),
          partition: partitionOf(name.slice(prefix.lastIndexOf("/") + 1)),
        }),
      );
    if (parts.length === 0)
      throw new Problem("load_failed", `There is no Parquet file in ${url.host}/${key}.`);
    return openParquet(parts, prefix.split("/").at(-2) ?? url.host, job);
  },
};

function bucketOf({ protocol, origin, hostname: name }: URL, { config }: LinkJob): string {
  if (protocol !== "s3:") return origin;
  if (!/^[\w.-]+$/.test(name))
    throw new Problem("invalid_url", "Write an S3 link as s3://bucket/key.");
  // A name with a dot in it does not fit Amazon's certificate.
  const server = config.S3_URL ?? (name.includes(".") ? "https://s3.amazonaws.com" : undefined);
  return server ? `${server}/${name}` : `https://${name}.s3.amazonaws.com`;
}

async function list(bucket: string, prefix: string, { web }: LinkJob): Promise<string[]> {
  const keys: string[] = [];
  let token: string | undefined;
  do {
    const reply = await web(
      withParameters(new URL(`${bucket}/`), {
        "list-type": 2,
        prefix,
        "continuation-token": token,
      }),
    );
    const xml = String(reply.body);
    const [page] =
      reply.status === 200 && xml.trimEnd().endsWith("</ListBucketResult>")
        ? elementsIn(xml, "ListBucketResult")
        : [];
    token = childText(page, "NextContinuationToken");
    if (!page || (childText(page, "IsTruncated") === "true" && !token))
      throw refusal(reply, /<Message>([^<]*)/.exec(xml)?.[1]);
    keys.push(...page.children.flatMap((entry) => childText(entry, "Key") ?? []));
    if (keys.length > MAX_KEYS)
      throw new Problem(
        "too_large",
        `That folder has more than ${count(MAX_KEYS, "file")}. Name a folder inside it.`,
      );
  } while (token);
  return keys;
}

/** `*` stands for anything within a name, and `**` for any folders. */
function fits(name: string, pattern: string): boolean {
  const [first = "", ...pieces] = pattern.replaceAll("**/", "*").split("*");
  const last = pieces.pop();
  if (last === undefined) return true;
  if (!pattern.includes("**") && name.split("/").length !== pattern.split("/").length) return false;
  let position = first.length;
  for (const piece of pieces) {
    if (!name.includes(piece, position)) return false;
    position = name.indexOf(piece, position) + piece.length;
  }
  return name.slice(position).endsWith(last);
}

/** Folders such as `year=2024` hold a column that the files in them lack. */
function partitionOf(path: string): Record<string, string | null> {
  const pairs = [...path.matchAll(/([^/=]+)=([^/]*)\//g)];
  return Object.fromEntries(
    pairs.map(([, name, value = ""]) => [
      name,
      value === "__HIVE_DEFAULT_PARTITION__" ? null : unescapePath(value),
    ]),
  );
}
