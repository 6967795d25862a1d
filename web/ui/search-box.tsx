import { Search } from "lucide-react";
import { useEffect, useState } from "react";
import "./search-box.css";

/** Calls `onSearch`, which must keep its identity, once the typing pauses. */
export function SearchBox(props: { label: string; onSearch: (text: string) => void }) {
  const { label, onSearch } = props;
  const [text, setText] = useState("");
  useEffect(() => {
    const pause = setTimeout(() => onSearch(text.trim()), 200);
    return () => clearTimeout(pause);
  }, [text, onSearch]);
  return (
    <div className="search-box">
      <Search />
      <input
        className="input"
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={200}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
    </div>
  );
}
