import { Check, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import "./floating.css";

interface MenuProps extends Pick<DropdownMenu.DropdownMenuContentProps, "align" | "side"> {
  trigger: ReactElement;
  children: ReactNode;
}

export function Menu({ trigger, children, align = "end", side }: MenuProps) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className="card floating menu"
          align={align}
          side={side}
          sideOffset={6}
          collisionPadding={8}
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  /** Faint text at the end of the line. */
  hint?: string;
  danger?: boolean;
  disabled?: boolean;
  onSelect: () => void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, hint, danger, children, ...rest }: MenuItemProps) {
  return (
    <DropdownMenu.Item className="menu-item" data-danger={danger || undefined} {...rest}>
      {Icon && <Icon />}
      <span className="grow">{children}</span>
      {hint && <span className="hint">{hint}</span>}
    </DropdownMenu.Item>
  );
}

interface MenuChoicesProps<Choice extends string> {
  label: string;
  value: Choice;
  choices: readonly { value: Choice; label: string }[];
  onChange: (value: Choice) => void;
}

/** One of several, with a tick by the current one. */
export function MenuChoices<Choice extends string>(props: MenuChoicesProps<Choice>) {
  return (
    <DropdownMenu.RadioGroup value={props.value} aria-label={props.label}>
      <MenuLabel>{props.label}</MenuLabel>
      {props.choices.map(({ value, label }) => (
        <DropdownMenu.RadioItem
          key={value}
          value={value}
          className="menu-item"
          onSelect={() => props.onChange(value)}
        >
          <span className="grow">{label}</span>
          {value === props.value && <Check />}
        </DropdownMenu.RadioItem>
      ))}
    </DropdownMenu.RadioGroup>
  );
}

export function MenuLabel({ children }: { children: ReactNode }) {
  return <DropdownMenu.Label className="eyebrow menu-label">{children}</DropdownMenu.Label>;
}

export function MenuSeparator() {
  return <DropdownMenu.Separator className="menu-separator" />;
}
