import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { count } from "../../src/base/text.ts";
import { MAX_DRAWN_ROWS } from "../../src/map/tiles.ts";
import { isShown, withheldBy } from "../../src/transcript/withholding.ts";
import { MAX_SHARED_ROWS, type ShareItem, type ShareRequest } from "../../src/wire/shares.ts";
import type { Value } from "../../src/wire/values.ts";
import { useThread } from "../threads/current.ts";
import { titleOf } from "../ui/format.ts";

export type Choice = Pick<ShareRequest, "withhold" | "allow">;

interface VisibleDataProps {
  items: ShareItem[];
  choice: Choice;
  onChange(choice: Choice): void;
  /** What is visible whatever the choice. */
  children: ReactNode;
}

/** Each value that a share would show, with a tick to take away. */
export function VisibleData({ items, choice, onChange, children }: VisibleDataProps) {
  const values = useThread((state) => state.values);
  const withheld = withheldBy(items, choice);
  const titled = (name: string) => {
    const value = values.find((each) => each.name === name);
    if (!value) return name;
    const isAlike = (other: Value) =>
      other.turn !== value.turn && titleOf(other) === titleOf(value);
    return titleOf(value) + (values.some(isAlike) ? ` (question ${value.turn})` : "");
  };

  function toggle({ name, inputs, follows }: ShareItem): void {
    const others = (names: string[]) => names.filter((each) => ![name, ...follows].includes(each));
    const [withhold, allow] = [others(choice.withhold), others(choice.allow)];
    if (!withheld.has(name)) onChange({ withhold: [...withhold, name], allow });
    else if (!inputs.some((input) => withheld.has(input))) onChange({ withhold, allow });
    else onChange({ withhold, allow: [...allow, name, ...follows] });
  }

  return (
    <ul className="share-items">
      <li className="share-item">
        <Check />
        <span>{children}</span>
      </li>
      {items.filter(isShown).map((item) => {
        const { name, table, inputs, columns } = item;
        const isWithheld = withheld.has(name);
        const cause = [table, ...inputs].find((other) => other && withheld.has(other));
        const isForced = cause !== undefined && (cause === table || item.follows.includes(cause));
        return (
          <li key={name}>
            <label className="share-item" data-withheld={isWithheld}>
              <input
                type="checkbox"
                checked={!isWithheld}
                disabled={isForced}
                onChange={() => toggle(item)}
              />
              <span>
                <strong>
                  {table && "Chart: "}
                  {titled(name)}
                </strong>
                <span className="hint">
                  {isWithheld
                    ? `Withheld${cause ? `, as it ${isForced ? "holds the rows of" : "was made from"} ${titled(cause)}` : ""}. Only the name “${titleOf({ name })}” is shown.`
                    : `${describe(item)}${cause ? ` It was made from ${titled(cause)}, which is withheld, so it is called “${titleOf({ name })}”.` : ""}`}
                </span>
                {!isWithheld && columns && <code className="hint">{columns.join(", ")}</code>}
              </span>
            </label>
          </li>
        );
      })}
    </ul>
  );
}

function describe({ kind, rows, table, opens, onMap, figures }: ShareItem): string {
  if (table) return "The chart, with the values that it draws.";
  if (rows === undefined) return kind === "image" ? "The picture." : "All of its contents.";
  const amount = (most: number, noun: string) =>
    rows > most ? `${most.toLocaleString("en-US")} of its ${count(rows, noun)}` : count(rows, noun);
  const parts = [
    opens &&
      `${rows > MAX_SHARED_ROWS ? "the first " : ""}${amount(MAX_SHARED_ROWS, "row")} as a table`,
    onMap && `${amount(MAX_DRAWN_ROWS, "shape")} on the map`,
    figures > 0 &&
      `the rows behind ${count(figures, "figure")}${rows > 1000 ? " (up to 1,000 each)" : ""}`,
  ];
  const list = new Intl.ListFormat("en-GB").format(parts.filter((part) => part !== false));
  return `${list.charAt(0).toUpperCase()}${list.slice(1)}.`;
}
