import { Component, type ReactNode, Suspense } from "react";
import { Button } from "./button.tsx";
import { Empty, Notice } from "./status.tsx";

interface BoundaryProps {
  /** Completes "… could not be shown": "The map". */
  what: string;
  /** Shown while the code for it loads. */
  fallback?: ReactNode;
  children: ReactNode;
}

/** Keeps one part's failure, or its wait for code, from taking the rest of the page along. */
export class Boundary extends Component<BoundaryProps, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render(): ReactNode {
    const { what, fallback, children } = this.props;
    if (!this.state.error) return <Suspense fallback={fallback}>{children}</Suspense>;
    return (
      <Empty>
        <Notice tone="danger">
          {what} could not be shown. {this.state.error.message}
        </Notice>
        <Button onClick={() => location.reload()}>Reload the page</Button>
      </Empty>
    );
  }
}
