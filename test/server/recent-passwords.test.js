import assert from 'node:assert/strict';
import { test } from 'node:test';
import { RecentPasswords } from '../../dist/server/auth/recent-passwords.js';

test('a right password skips the slow check, for a while and for its own hash only', async (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const recent = new RecentPasswords(2, 1000);
  const signIn = async (password, hash = `hash of ${password}`) => {
    let pace = 'quick';
    const right = await recent.verify(password, hash, async () => {
      pace = 'slow';
      return hash === `hash of ${password}`;
    });
    return right ? pace : 'wrong';
  };
  assert.deepEqual([await signIn('a'), await signIn('a')], ['slow', 'quick']);
  assert.equal(await signIn('a', 'hash of a new one'), 'wrong');
  assert.deepEqual([await signIn('x', 'hash of a'), await signIn('x', 'hash of a')], ['wrong', 'wrong']);
  assert.equal(await signIn('a'), 'slow', 'after a wrong guess');

  for (const password of ['b', 'a', 'c']) await signIn(password);
  assert.deepEqual([await signIn('a'), await signIn('b')], ['quick', 'slow'], 'the longest unused makes room');

  t.mock.timers.tick(999);
  assert.equal(await signIn('a'), 'quick');
  t.mock.timers.tick(1);
  assert.deepEqual([await signIn('a'), await signIn('b')], ['quick', 'slow']);
});
