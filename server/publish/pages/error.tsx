// What a stranger sees in place of a page.
import type { VNode } from 'preact';
import { counted, sentence } from '../../base/plain-text.js';
import { withoutControls } from '../visible-text.js';
import type { Visit } from '../visit.js';
import { Page } from './layout.js';

/** A 404 never gives its cause, so that what is hidden looks just like what is absent. */
function wordsFor(status: number, detail: string): [title: string, advice: string] {
  const retry = `Please try again in ${counted(Number(detail), 'second')}.`;
  if (status === 404)
    return [
      'That is not here',
      'This archive has no such group or article. The link may be cut short, or it has gone.',
    ];
  if (status === 429) return ['A little slower, please', `Many requests have come from your address. ${retry}`];
  if (status === 503) return ['The archive is busy', retry];
  if (status === 500) return ['Something went wrong', 'The fault is on our side, and it has been logged.'];
  return ['That cannot be shown', withoutControls(sentence(detail))];
}

/** `detail` is the cause, or for 429 and 503 the seconds to wait. */
export function errorPage(visit: Visit, status: number, detail = ''): VNode {
  const [title, advice] = wordsFor(status, detail);
  return (
    <Page visit={visit} title={title} unlisted>
      <div class="empty">
        <h1>{title}</h1>
        <p>{advice}</p>
        <p>
          <a href={visit.links.directory()}>See all groups</a>
        </p>
      </div>
    </Page>
  );
}
