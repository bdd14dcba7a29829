import { useId, type ComponentProps, type ReactNode } from 'react';
import { INPUT } from '@/components/ui/field';

interface Props<Value> {
  label: string;
  hint: string;
  value: Value;
  onChange: (value: Value) => void;
}

type Control = Pick<ComponentProps<'input'>, 'id' | 'aria-describedby' | 'className'>;

/** Unlike a Field's, its label holds nothing but the control's name. */
function Entry({
  label,
  hint,
  children,
}: {
  label: string;
  hint: string;
  children: (control: Control) => ReactNode;
}) {
  const id = useId();
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {children({ id, 'aria-describedby': `${id}-hint`, className: `${INPUT} disabled:opacity-60` })}
      <p id={`${id}-hint`} className="text-xs text-muted">
        {hint}
      </p>
    </div>
  );
}

export function TextEntry({ value, onChange, ...entry }: Props<string>) {
  return (
    <Entry {...entry}>
      {(control) => (
        <input
          {...control}
          required
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          value={value}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </Entry>
  );
}

interface ChoiceProps<Value extends string> extends Props<Value> {
  values: readonly Value[];
  words: Record<Value, string>;
}

export function ChoiceEntry<Value extends string>({
  value,
  onChange,
  values,
  words,
  ...entry
}: ChoiceProps<Value>) {
  return (
    <Entry {...entry}>
      {(control) => (
        <select
          {...control}
          value={value}
          onChange={({ target }) => onChange(values[target.selectedIndex] ?? value)}
        >
          {values.map((choice) => (
            <option key={choice} value={choice}>
              {words[choice]}
            </option>
          ))}
        </select>
      )}
    </Entry>
  );
}
