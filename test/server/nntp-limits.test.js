import assert from 'node:assert/strict';
import { test } from 'node:test';
import { dial, startNntp } from '../support/nntp.js';
import { ADMIN } from '../support/site.js';

test('an address and a neighbour each have a limit on connections', async (t) => {
  const server = await startNntp(t, { flags: ['--max-nntp-per-address', '2'] });
  await server.setPeer('north', { inbound: { addresses: ['127.0.0.2', '127.0.0.3'], connections: 3 } });
  await server.setPeer('south', { inbound: { password: 'the s3cret', connections: 1 } });
  const from = (last) => dial(t, server.nntpPort, { localAddress: `127.0.0.${last}` });
  const admitted = async (last) => {
    const talk = await from(last);
    assert.match(talk.greeting, /^20[01] /);
    return talk;
  };
  const refusal = async (last) => {
    const talk = await from(last);
    assert.equal(await talk.line(), undefined);
    return talk.greeting;
  };

  const [first, second] = [await admitted(1), await admitted(1)];
  assert.equal(await refusal(1), '400 Too many connections from 127.0.0.1 (max-nntp-per-address)');
  await admitted(4);

  // A neighbour's own limit is for all of its addresses, and takes the place of theirs.
  const [north] = [await admitted(2), await admitted(2), await admitted(2)];
  assert.equal(await refusal(3), '400 Too many connections from north, which may have 3');
  assert.equal(await north.code('QUIT'), 205);
  await admitted(3);

  assert.deepEqual([await first.signIn('south', 'the s3cret'), await second.signIn('south', 'the s3cret')], [281, 400]);
  assert.deepEqual([await second.line(), await first.code('MODE STREAM')], [undefined, 203]);
  await Promise.all([admitted(1), admitted(1)]);

  const metrics = await (
    await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${ADMIN}` } })
  ).text();
  assert.match(metrics, /refused_connections_total{limit="site"} 0\n.*"address"} 1\n.*"neighbour"} 2\n/);
  assert.match(metrics, /^tidings_nntp_connections [789]$/m); // two may still be closing
});
