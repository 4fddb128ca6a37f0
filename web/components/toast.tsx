// Says for a few seconds that something was done.
import { signal } from '@preact/signals';

const message = signal('');
let timer = 0;

export function toast(text: string): void {
  message.value = text;
  clearTimeout(timer);
  timer = window.setTimeout(() => (message.value = ''), 5000);
}

export function Toast() {
  return (
    <div class="toast" role="status">
      {message.value && <p>{message.value}</p>}
    </div>
  );
}
