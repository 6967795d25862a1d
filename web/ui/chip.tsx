import { X } from "lucide-react";
import type { ReactNode } from "react";
import "./chip.css";

interface ChipProps {
  icon?: ReactNode;
  label: string;
  onOpen?: () => void;
  onRemove?: () => void;
}

export function Chip({ icon, label, onOpen, onRemove }: ChipProps) {
  const content = (
    <>
      {icon}
      <span className="truncate">{label}</span>
    </>
  );
  return (
    <li className="chip">
      {onOpen ? (
        <button type="button" className="chip-label" onClick={onOpen}>
          {content}
        </button>
      ) : (
        <span className="chip-label">{content}</span>
      )}
      {onRemove && (
        <button
          type="button"
          className="chip-remove"
          aria-label={`Remove ${label}`}
          onClick={onRemove}
        >
          <X />
        </button>
      )}
    </li>
  );
}
