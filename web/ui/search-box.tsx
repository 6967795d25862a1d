import { Search } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import "./search-box.css";

interface SearchBoxProps {
  label: string;
  initial?: string;
  /** Called once the typing pauses. */
  onSearch: (text: string) => void;
}

export function SearchBox({ label, initial = "", onSearch }: SearchBoxProps) {
  const [text, setText] = useState(initial);
  const search = useEffectEvent(onSearch);
  useEffect(() => {
    const pause = setTimeout(() => search(text.trim()), 200);
    return () => clearTimeout(pause);
  }, [text]);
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
