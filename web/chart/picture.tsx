import { type ReactNode, useState } from "react";
import { Failed } from "../ui/status.tsx";
import "./picture.css";

interface PictureProps {
  url: string;
  label: string;
  /** Such as its date and credit. */
  caption?: string;
  legend?: ReactNode;
}

export function Picture({ url, label, caption, legend }: PictureProps) {
  const [failed, setFailed] = useState(false);
  if (failed) {
    return <Failed>This picture could not be loaded.</Failed>;
  }
  return (
    <figure className="picture">
      <img src={url} alt={label} onError={() => setFailed(true)} />
      {legend}
      {caption && <figcaption className="hint">{caption}</figcaption>}
    </figure>
  );
}
