import { useState } from "react";
import { useThread } from "../threads/current.ts";
import { Button } from "../ui/button.tsx";
import { SearchBox } from "../ui/search-box.tsx";
import { sendMessage } from "./actions.ts";

/** A service can have hundreds of layers. Past this many, they are searched. */
const MAX_LISTED = 12;

/** A button for each answer to the last turn's question. */
export function Choices() {
  const question = useThread(({ turns }) => turns.at(-1)?.question);
  const [words, setWords] = useState("");
  if (!question) return null;
  const { options, consent } = question.metadata;
  const isLong = options.length > MAX_LISTED;
  const shown = options.filter((option) => option.toLowerCase().includes(words.toLowerCase()));

  return (
    <fieldset className="choices" aria-label={question.message}>
      {isLong && <SearchBox label={`Search these ${options.length}`} onSearch={setWords} />}
      <div className="choices-list" data-long={isLong}>
        {shown.map((option) => (
          <Button key={option} onClick={() => sendMessage(option)}>
            {option}
          </Button>
        ))}
      </div>
      {isLong && shown.length === 0 && <p className="hint">None has that in its name.</p>}
      {!isLong && !consent && <p className="hint">Or type your own answer.</p>}
    </fieldset>
  );
}
