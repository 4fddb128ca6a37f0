// Setting a new site up: its name, its groups and a preset, as one change.
import { Failure } from '../base/failure.js';
import type { Change } from '../changes/change.js';
import type { SiteSetup } from '../schema/site.js';
import { requireSound } from './policy.js';
import { planSamplePolicy, type SampleNewsParts } from './sample-news.js';
import type { SettingsEditor } from './settings-editor.js';

const presets = {
  relay: {
    explist:
      '# A live relay: articles stay for 30 days, and IDs are remembered for 14.\n/expired/\tx\t14\t-\nall\tx\t30\t-\n',
    unknownGroups: 'junk',
  },
  archive: { explist: '# An archive: everything is kept.\nall\tx\tnever-never-never\t-\n', unknownGroups: 'create' },
};

/** `list` is an active file, whose groups are added. If it is empty, uploads make the groups. */
export async function planSiteSetup(
  parts: SampleNewsParts & { settingsEditor: SettingsEditor },
  change: Change,
  { preset, site, sample }: SiteSetup,
  list: Buffer,
): Promise<void> {
  const { policy, settingsEditor } = parts;
  if ((await policy.read('explist')).text.length > 0)
    throw new Failure('CONFLICT', 'this site already has a policy; change it under Policy and Settings');
  const unknownGroups = list.length > 0 ? presets[preset].unknownGroups : 'create';
  if (site !== undefined) await settingsEditor.planEdit(change, { site });
  if (!settingsEditor.isLocked('unknownGroups')) await settingsEditor.plan(change, { unknownGroups });
  if (preset === 'archive' && !settingsEditor.isLocked('search')) await settingsEditor.plan(change, { search: 'on' });
  if (preset === 'archive' && !settingsEditor.isLocked('compressAfterDays'))
    await settingsEditor.plan(change, { compressAfterDays: '1' });
  const groups = sample ? await planSamplePolicy(parts, change, list) : list;
  const [error] = groups.length > 0 ? (await policy.planNewGroups(change, groups)).errors : [];
  if (error) {
    const cause = `nothing is changed, since the list is no active file. Line ${error.line}: ${error.message}`;
    throw new Failure('BAD_REQUEST', cause);
  }
  requireSound('explist', await policy.plan(change, 'explist', Buffer.from(presets[preset].explist)));
}
