// What each verdict means, and what can be done about it.
import type { Verdict } from '../../server/schema/batches';
import { href } from '../shell/route';
import { Tag } from './states';

export const meanings: Record<Verdict, string> = {
  accepted: 'Filed, and queued for each neighbour that wants it.',
  duplicate: 'The site already had its Message-ID.',
  'too-big': 'It passes a size limit. Raise the setting named, and send it again.',
  malformed: 'A required header is missing or unreadable. Its sender must mend it.',
  'bad-date': 'Its date is unreadable, or more than a day ahead.',
  'too-old': 'It is older than the /expired/ time of explist. Lengthen that, or take the line out, and send it again.',
  unapproved: 'It names a moderated group and has no Approved header.',
  unwanted: 'The policy of this site leaves its groups out. Change that, and send it again.',
  filtered: 'A filter refused it.',
  damaged: 'The batch was cut or mangled there. Nothing of it was kept, so a sound copy will be taken.',
};

export function VerdictTag({ verdict }: { verdict: Verdict }) {
  return (
    <Tag
      tone={
        verdict === 'accepted' ? 'good' : verdict === 'duplicate' ? 'plain' : verdict === 'damaged' ? 'bad' : 'warn'
      }
    >
      {verdict}
    </Tag>
  );
}

export function IdLink({ id }: { id: string | null }) {
  return id ? (
    <a class="mono" href={href(['articles', 'id', id])}>
      {id}
    </a>
  ) : (
    <span class="faint">unreadable</span>
  );
}
