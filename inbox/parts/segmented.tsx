import { useId } from 'preact/hooks';

interface Props<Value extends string> {
  legend: string;
  options: Value[];
  labels: Record<Value, string>;
  value: Value;
  onChange(value: Value): void;
}

export function Segmented<Value extends string>({ legend, options, labels, value, onChange }: Props<Value>) {
  const name = useId();
  return (
    <fieldset class="segmented">
      <legend>{legend}</legend>
      {options.map((option) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {labels[option]}
        </label>
      ))}
    </fieldset>
  );
}
