import type { LucideIcon } from "lucide-react";
import { Tooltip } from "radix-ui";
import type { ComponentProps } from "react";
import "./button.css";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "plain" | "primary" | "quiet" | "danger";
  icon?: LucideIcon;
  small?: boolean;
}

export function Button({ variant = "plain", icon: Icon, small, children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      {...rest}
      className={`button ${rest.className ?? ""}`}
      data-variant={variant}
      data-small={small || undefined}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

interface IconButtonProps extends Omit<ButtonProps, "children"> {
  icon: LucideIcon;
  /** Both its accessible name and its tooltip. */
  label: string;
  tooltipSide?: Tooltip.TooltipContentProps["side"];
}

export function IconButton({ label, tooltipSide, variant = "quiet", ...rest }: IconButtonProps) {
  return (
    <Tooltip.Provider delayDuration={400} disableHoverableContent>
      <Tooltip.Root>
        <Tooltip.Trigger
          asChild
          // A dialog focuses its first button; a tooltip opened by that would swallow Escape.
          onFocus={(event) => {
            const within = event.currentTarget.closest("[role=dialog]");
            if (within || !event.currentTarget.matches(":focus-visible")) event.preventDefault();
          }}
        >
          <Button aria-label={label} variant={variant} data-icon {...rest} />
        </Tooltip.Trigger>
        <Tooltip.Portal>
          <Tooltip.Content className="tooltip" side={tooltipSide} sideOffset={6}>
            {label}
          </Tooltip.Content>
        </Tooltip.Portal>
      </Tooltip.Root>
    </Tooltip.Provider>
  );
}
