import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import "./status.css";

export function Spinner() {
  return <LoaderCircle className="spinner" />;
}

/** Fills the space of something that is on its way. */
export function Loading({ children }: { children: ReactNode }) {
  return (
    <div className="placeholder" role="status">
      <Spinner />
      {children}
    </div>
  );
}

/** Fills the space of something that is not there. */
export function Empty({ children }: { children: ReactNode }) {
  return <div className="placeholder">{children}</div>;
}

const ICONS = { info: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };

interface NoticeProps {
  tone?: keyof typeof ICONS;
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone = "info", action, children }: NoticeProps) {
  const Icon = ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "danger" ? "alert" : undefined}>
      <Icon />
      <div className="grow">{children}</div>
      {action}
    </div>
  );
}

/** Fills the space of something that went wrong. */
export function Failed({ onRetry, children }: { onRetry?: () => void; children: ReactNode }) {
  return (
    <Empty>
      <Notice tone="danger">{children}</Notice>
      {onRetry && <Button onClick={() => onRetry()}>Try again</Button>}
    </Empty>
  );
}

/** `share` runs from 0 to 1; without it, the bar shows only that work is going on. */
export function Progress({ label, share }: { label: string; share?: number }) {
  return <progress className="progress" aria-label={label} value={share} />;
}
