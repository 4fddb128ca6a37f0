// What the operator should know of the copy in the bucket.
import { counted, span } from '../base/plain-text.js';
import type { Warning } from '../schema/history.js';
import type { ObjectStoreState } from '../schema/object-store.js';

const [LAG_SECONDS, GRAVE_LAG_SECONDS] = [30, 300];

export function warningsOf(state: ObjectStoreState, reservedNumbers: number): Warning[] {
  const { role, url, lagSeconds, error, numbersLeft, localBytes, localLimit, onlyHere = 0 } = state;
  const warnings: Warning[] = [];
  const warn = (key: string, grave: boolean, message: string, advice: string): void => {
    warnings.push({ key: `bucket:${key}`, about: 'bucket', grave, message, advice });
  };
  if (role === 'replaced') {
    const rest = onlyHere > 0 ? ` ${counted(onlyHere, 'article')} did not reach the bucket.` : '';
    const advice =
      onlyHere > 0 ? 'Send them on with "tidings export --only-here", and stop this server.' : 'Stop this server.';
    warn('replaced', true, `Another machine has taken this site over, so this one takes no articles.${rest}`, advice);
    return warnings;
  }
  if (error || lagSeconds >= LAG_SECONDS) {
    const who =
      role === 'standby'
        ? `This standby is ${span(lagSeconds)} behind ${url}`
        : `The copy in ${url} is ${span(lagSeconds)} behind`;
    const message = lagSeconds < 1 ? `There is trouble with ${url}: ${error}.` : `${who}${error ? `: ${error}` : ''}.`;
    const risk = role === 'standby' ? '' : ' What has not been copied is lost if this machine is.';
    warn('behind', lagSeconds >= GRAVE_LAG_SECONDS, message, `Check the object store, and the way to it.${risk}`);
  }
  if (numbersLeft !== undefined && numbersLeft < reservedNumbers / 4 && (error || lagSeconds >= LAG_SECONDS)) {
    const message =
      numbersLeft === 0
        ? 'A group has no reserved numbers left, so its articles are told to try later.'
        : `A group has only ${counted(numbersLeft, 'reserved number')} left.`;
    warn('numbers', true, message, 'More are reserved as soon as the copy catches up.');
  }
  if (localLimit > 0 && localBytes > localLimit)
    warn(
      'local-bytes',
      false,
      'The segments on the disk take more than local-bytes.',
      'They leave it once they are in the bucket.',
    );
  return warnings;
}
