// Plans the control rules, the keys and the NoCeM issuers.
import type { NocemEdit } from '../schema/nocem.js';
import type { Controls, InnKey } from './controls.js';
import type { Place } from './files.js';
import type { Planning } from './job.js';

export async function planKeys(
  { parts: { authority }, change, ledger, report }: Planning,
  folder: string,
  keys: InnKey[],
): Promise<void> {
  const wanted = new Map(keys.map((one) => [one.key.fingerprint, one]));
  const ours = new Map(authority.keys().map(({ fingerprint, userIds }) => [fingerprint, userIds[0] ?? fingerprint]));
  for (const fingerprint of ledger.namesOf('key', wanted.keys())) {
    const { file = folder, key } = wanted.get(fingerprint) ?? {};
    const taken = await ledger.offer({
      file,
      key: `key:${fingerprint}`,
      what: `the key ${key?.userIds[0] ?? ours.get(fingerprint) ?? fingerprint}`,
      theirs: key?.armored,
      ours: ours.has(fingerprint) || undefined,
      take() {
        if (key) authority.planReadKeys(change, [key]);
        else authority.planKeyRemoval(change, fingerprint);
        return key && true;
      },
    });
    if (taken && key) report.count('keys', 1);
  }
}

export async function planControlRules(
  { parts: { authority }, change, ledger }: Planning,
  { file, ...theirs }: Controls,
): Promise<void> {
  const { rules, encodings } = authority.rules();
  await ledger.offer({
    file,
    key: 'controls',
    what: 'the list of control rules',
    theirs,
    ours: rules.length + encodings.length > 0 ? { rules, encodings } : undefined,
    take() {
      authority.planRules(change, theirs);
      return theirs;
    },
  });
}

export async function planNocem(
  { parts: { nocemIssuers }, change, ledger }: Planning,
  { file, edit }: Place & { edit: NocemEdit },
): Promise<void> {
  const { issuers, groups } = nocemIssuers.saved();
  await ledger.offer({
    file,
    key: 'nocem',
    what: 'the list of NoCeM issuers',
    theirs: edit,
    ours: issuers.length > 0 ? { issuers, groups } : undefined,
    async take() {
      await nocemIssuers.plan(change, edit);
      return { issuers: edit.issuers, groups: [...new Set(edit.groups ?? groups)] };
    },
  });
}
