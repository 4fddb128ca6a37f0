// Says for a few seconds that something was done.
import { useWatched, Watched } from '../shell/watched';

const message = new Watched('');
let timer = 0;

export function toast(text: string): void {
  message.set(text);
  clearTimeout(timer);
  timer = window.setTimeout(() => message.set(''), 5000);
}

export function Toast() {
  const text = useWatched(message);
  return (
    <div class="toast" role="status">
      {text && <p>{text}</p>}
    </div>
  );
}
