import { type ComponentChildren, Fragment } from 'preact';

export function Bar({ fraction }: { fraction: number }) {
  return (
    <span class="track">
      <span style={{ width: fraction > 0 ? `max(2px, ${100 * fraction}%)` : '0' }} />
    </span>
  );
}

/** The longest bar fills the width. */
export function Bars({ items }: { items: { key: string; label?: ComponentChildren; value: number; text: string }[] }) {
  const most = Math.max(...items.map((item) => item.value));
  return (
    <div class="bars">
      {items.map(({ key, label = key, value, text }) => (
        <Fragment key={key}>
          <span>{label}</span>
          <Bar fraction={value / most} />
          <span class="number">{text}</span>
        </Fragment>
      ))}
    </div>
  );
}
