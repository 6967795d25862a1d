import type { z } from "zod";
import { toJsonSchema } from "./intent.ts";

/** A set of `name:field` keys that sit on the intent, or on each of its layers. */
export interface Extension<Fields extends z.ZodObject = z.ZodObject> {
  /** The prefix of its keys. */
  name: string;
  uri: string;
  /** Earlier spellings of the URI, which are read but never written. */
  aliases?: readonly string[];
  scope: "intent" | "layer";
  summary: string;
  /** Named without the prefix. */
  fields: Fields;
}

export type FieldsOf<Spec extends Extension> = z.output<Spec["fields"]>;

/** How an app publishes an extension. `keys` and `required` are prefixed. */
export interface ExtensionEntry {
  name: string;
  uri: string;
  scope: Extension["scope"];
  summary: string;
  keys: string[];
  required: string[];
  fields_schema: Record<string, unknown>;
}

/** An intent or a layer. */
type Holder = Record<string, unknown>;

export function defineExtension<Fields extends z.ZodObject>(
  extension: Extension<Fields>,
): Extension<Fields> {
  if (!/^[a-z][a-z0-9_-]*$/.test(extension.name)) {
    throw new Error(
      `"${extension.name}" cannot be a prefix: use lower-case letters, digits and -.`,
    );
  }
  return extension;
}

export function keysOf({ name, fields }: Extension): string[] {
  return Object.keys(fields.shape).map((field) => `${name}:${field}`);
}

export function describeExtension(extension: Extension): ExtensionEntry {
  const { name, uri, scope, summary, fields } = extension;
  const required = Object.entries(fields.shape)
    .filter(([, schema]) => !schema.safeParse(undefined).success)
    .map(([field]) => `${name}:${field}`);
  const keys = keysOf(extension);
  return { name, uri, scope, summary, keys, required, fields_schema: toJsonSchema(fields) };
}

/** The extension as a schema document, in the form in which the protocol publishes its own. */
export function extensionJsonSchema(extension: Extension): Record<string, unknown> {
  const { uri, fields_schema, ...about } = describeExtension(extension);
  return { ...fields_schema, $id: uri, "x-geoui": about };
}

/** The prefix of `prefix:field`; a key of the core has none. */
export function prefixOf(key: string): string | undefined {
  return key.includes(":") ? key.slice(0, key.indexOf(":")) : undefined;
}

/** The extension's keys without their prefix, unchecked. Null when it is not in use. */
export function rawFields({ name }: Extension, holder: Holder): Holder | null {
  const entries = Object.entries(holder)
    .filter(([key, value]) => prefixOf(key) === name && value != null)
    .map(([key, value]) => [key.slice(name.length + 1), value]);
  return entries.length > 0 ? Object.fromEntries(entries) : null;
}

/** The extension's fields with their defaults. Null when it is not in use, or used wrongly. */
export function readFields<Fields extends z.ZodObject>(
  extension: Extension<Fields>,
  holder: Holder,
): z.output<Fields> | null {
  return extension.fields.safeParse(rawFields(extension, holder)).data ?? null;
}

/** A copy of an intent or layer with the extension's keys replaced by `fields`, or removed. */
export function withFields<Fields extends z.ZodObject, Target extends Holder>(
  { name }: Extension<Fields>,
  holder: Target,
  fields: z.input<Fields> | z.output<Fields> | null,
): Target {
  const kept = Object.entries(holder).filter(([key]) => prefixOf(key) !== name);
  const added = Object.entries(fields ?? {})
    .filter(([, value]) => value != null)
    .map(([field, value]) => [`${name}:${field}`, value]);
  return Object.fromEntries([...kept, ...added]);
}
