import { X } from "lucide-react";
import { useEffect } from "react";
import { useToast } from "../store/toasts.ts";
import { Button, IconButton } from "../ui/button.tsx";
import "./toaster.css";

const dismiss = () => useToast.setState({ toast: null });

export function Toaster() {
  const toast = useToast((state) => state.toast);
  useEffect(() => {
    if (!toast || toast.failed) return;
    const timer = setTimeout(dismiss, toast.action ? 10_000 : 3000);
    return () => clearTimeout(timer);
  }, [toast]);

  function act(): void {
    dismiss();
    toast?.action?.run();
  }

  return (
    <div className="toaster" role="status" aria-live="polite">
      {toast && (
        <div className="card toast" data-failed={toast.failed}>
          <span>{toast.text}</span>
          {toast.action && (
            <Button small onClick={act}>
              {toast.action.label}
            </Button>
          )}
          <IconButton small icon={X} label="Dismiss" onClick={dismiss} />
        </div>
      )}
    </div>
  );
}
