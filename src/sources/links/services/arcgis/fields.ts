import { z } from "zod";
import { columnNames } from "../../../../formats/columns/names.ts";
import type { Field } from "../../service.ts";
import { optionalText } from "../../web.ts";
import { type Condition, inAnyZone, type Test } from "../../where/condition.ts";

const code = z.union([z.string(), z.number()]);
const domain = z
  .object({ codedValues: z.array(z.object({ code, name: z.coerce.string() })) })
  .optional()
  .catch(undefined);
const kinds = z
  .array(
    z.object({
      id: code.optional(),
      code: code.optional(),
      name: z.coerce.string(),
      domains: z.record(z.string(), domain).catch({}),
    }),
  )
  .catch([]);

/** The part of a layer's description that says what its cells mean. */
export const fieldsSchema = z.object({
  fields: z.array(z.object({ name: z.string(), type: z.string(), domain })),
  typeIdField: optionalText,
  types: kinds,
  subtypeField: optionalText,
  subtypes: kinds,
});

type Description = z.output<typeof fieldsSchema>;
type Attributes = Record<string, unknown>;
type Labels = Map<unknown, string>;

/** By what follows `esriFieldType`. Shapes, pictures and blobs are no columns. */
const TYPES: [RegExp, Field["type"]][] = [
  [/(OID|Integer|Single|Double)$/, "number"],
  [/(Date|DateOnly|TimestampOffset)$/, "date"],
  [/(String|GUID|GlobalID|TimeOnly|XML)$/, "text"],
];

/** A layer's columns as they are stored: labels under the fields' own names, and their codes at the end. */
export function columnsOf(layer: Description): {
  fields: Field[];
  read(row: Attributes): Attributes;
} {
  const own = layer.fields.flatMap((field) => {
    const type = TYPES.find(([pattern]) => pattern.test(field.type))?.[1];
    return type
      ? [{ name: field.name, type, labelled: type === "date" ? undefined : labelsOf(field, layer) }]
      : [];
  });
  const coded = own.filter(({ labelled }) => labelled);
  const names = columnNames([
    ...own.map(({ name }) => name),
    ...coded.map(({ name }) => `${name}_code`),
  ]);
  const codeColumns = new Map(coded.map(({ name }, at) => [name, names[own.length + at] ?? ""]));

  return {
    fields: [
      ...own.map(
        ({ name, type, labelled }): Field =>
          labelled
            ? {
                name,
                type: "text",
                coded: { column: codeColumns.get(name) ?? "", codes: labelled.codes },
              }
            : { name, type },
      ),
      ...coded.map(({ name, type }) => ({ name: codeColumns.get(name) ?? "", type })),
    ],
    read(attributes) {
      // An old server sends fields that it does not describe.
      const row = { ...attributes };
      for (const { name, type, labelled } of own) {
        const cell = attributes[name];
        if (cell === undefined) continue;
        if (type === "date" && typeof cell === "number") row[name] = new Date(cell).toJSON();
        if (!labelled) continue;
        row[name] = cell === null ? null : labelled.label(attributes);
        row[codeColumns.get(name) ?? ""] = cell;
      }
      return row;
    },
  };
}

/** A field's labels may depend on the row's subtype. A code that has none stands for itself. */
function labelsOf({ name, domain: own }: Description["fields"][number], layer: Description) {
  const [kindName, kinds] = layer.subtypes.length
    ? [layer.subtypeField, layer.subtypes]
    : [layer.typeIdField, layer.types];
  const kindField = layer.fields.find(
    (field) => field.name.toLowerCase() === kindName?.toLowerCase(),
  )?.name;
  const kindCodes = kinds.map((kind) => ({ code: kind.code ?? kind.id ?? "", name: kind.name }));
  // A layer that is merely drawn by a field lists each of its values as a type of the same name.
  const ofKinds =
    name === kindField ? kindCodes.filter((kind) => String(kind.code) !== kind.name) : [];
  const general = [...ofKinds, ...(own?.codedValues ?? [])];
  const particular = kinds.map(({ domains }) => domains[name]?.codedValues ?? []);
  const all = [...general, ...particular.flat()];
  if (all.every((entry) => entry.code === entry.name)) return undefined;

  const labelsIn = (entries: typeof all): Labels =>
    new Map(entries.map((entry) => [String(entry.code), entry.name]));
  const labels = labelsIn(general);
  const byKind = new Map(
    kindCodes.map((kind, at) => [String(kind.code), labelsIn(particular[at] ?? [])]),
  );
  const codes = new Map<string, (string | number)[]>();
  for (const entry of all)
    codes.set(entry.name, [...new Set([...(codes.get(entry.name) ?? []), entry.code])]);
  return {
    codes,
    label(row: Attributes): string {
      const cell = String(row[name]);
      return byKind.get(String(row[kindField ?? ""]))?.get(cell) ?? labels.get(cell) ?? cell;
    },
  };
}

/**
 * Whether a server would find the rows that we would. It compares a fraction with a `Single` at
 * more digits than it sends. SQL Server loses the letters that Latin-1 lacks, and by ignoring letter
 * case would leave out more than was asked.
 */
export function isReadAlike(test: Test, layer: Description): boolean {
  const { column, type, fold, operator, values } = test;
  const excludesWords =
    type === "text" && /^(<>|NOT)/.test(operator) && /\p{L}/u.test(values.join());
  if (excludesWords && !fold) return false;
  const isSingle = layer.fields.some(
    ({ name, type }) => name === column && type.endsWith("Single"),
  );
  return values.every((value) =>
    isSingle ? Number.isInteger(Number(value)) : !/[^ -ÿ]/.test(String(value)),
  );
}

/** A test in the service's own terms, in which a field holds codes. */
export function inCodes(test: Test, fields: Field[]): Condition | undefined {
  const { column, operator, fold, values } = test;
  const labelled = fields.find(({ coded }) => coded?.column === column);
  if (labelled) return { ...test, column: labelled.name };
  const { coded } = fields.find(({ name }) => name === column) ?? {};
  if (!coded || values.length === 0) return inAnyZone(test);
  if (fold || (operator !== "=" && operator !== "IN")) return undefined;
  const { type } = fields.find(({ name }) => name === coded.column) ?? {};
  const codes = values.flatMap((label) => coded.codes.get(String(label)) ?? []);
  if (type === "number" && codes.some((one) => typeof one !== "number")) return undefined;
  return { column, type, operator: codes.length > 1 ? "IN" : "=", values: codes };
}
