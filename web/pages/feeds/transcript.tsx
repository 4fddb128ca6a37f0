import type { PeerTest } from '../../../server/schema/peers';
import { Notice } from '../../components/states';

export function Transcript({ test: { ok, transcript } }: { test: PeerTest }) {
  return (
    <div class="stack tight" role="status">
      <Notice tone={ok ? 'good' : 'bad'}>{ok ? 'It answers, and lets us in.' : 'The test failed.'}</Notice>
      <pre>{transcript.join('\n')}</pre>
    </div>
  );
}
