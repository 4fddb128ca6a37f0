// The first run: a name, a group list and a preset, on one form.
import { useState } from 'preact/hooks';
import type { Setting } from '../../../server/schema/accounts';
import type { Revision } from '../../../server/schema/policy';
import { Field, Form, Option, type Values } from '../../components/forms';
import { fetchGroupList, GroupListFields } from '../../components/group-list';
import { Page } from '../../components/page';
import { Loaded, Notice, Problem } from '../../components/states';
import { toast } from '../../components/toast';
import { get, send } from '../../shell/api';
import { useAction, useLoad } from '../../shell/hooks';
import { go } from '../../shell/route';

const presets = {
  relay: {
    explist:
      '# A live relay: articles stay for 30 days, and IDs are remembered for 14.\n/expired/\tx\t14\t-\nall\tx\t30\t-\n',
    unknownGroups: 'junk',
  },
  archive: { explist: '# An archive: everything is kept.\nall\tx\tnever-never-never\t-\n', unknownGroups: 'create' },
};

// explist is saved late, since once it exists the form is not offered again.
async function setUp(values: Values, file: File | undefined, settings: Setting[]): Promise<void> {
  const preset = values.preset === 'archive' ? presets.archive : presets.relay;
  const list = values.groups === 'list' ? await fetchGroupList(file, values) : undefined;
  const wanted = { site: values.site, unknownGroups: list ? preset.unknownGroups : 'create' };
  const free = Object.entries(wanted).filter(([name]) => !settings.find((setting) => setting.name === name)?.locked);
  await send('PATCH', '/settings', { body: Object.fromEntries(free) });
  if (list) await send('PUT', '/policy/active', { body: list });
  await send('PUT', '/policy/explist', { body: new Blob([preset.explist]) });
  if (values.sample) await send('POST', '/sample');
  toast('The site is ready.');
  go('#/overview');
}

function SetupForm({ settings }: { settings: Setting[] }) {
  const action = useAction();
  const [file, setFile] = useState<File>();
  const [values, setValues] = useState<Values>({});
  const site = settings.find((setting) => setting.name === 'site');
  return (
    <Form
      class="card stack narrow"
      onInput={setValues}
      onSubmit={(given) => action.run(() => setUp(given, file, settings))}
    >
      <Field
        label="Site name"
        hint={
          site?.locked
            ? 'It is set by --site or TIDINGS_SITE.'
            : 'It goes into Path and Xref, and neighbours know you by it. A domain name of yours is best.'
        }
      >
        <input name="site" required defaultValue={site?.value} disabled={site?.locked} />
      </Field>
      <fieldset class="stack tight">
        <legend>What is the site for?</legend>
        <Option
          type="radio"
          name="preset"
          value="relay"
          chosen
          label="A live relay"
          hint="Keeps articles for 30 days and remembers IDs for 14, so anything older than that is refused. A neighbour's article for an unknown group goes to junk."
        />
        <Option
          type="radio"
          name="preset"
          value="archive"
          label="An archive"
          hint="Keeps everything, however old, and creates the groups that your uploads name."
        />
      </fieldset>
      <fieldset class="stack tight">
        <legend>Which groups?</legend>
        <Option type="radio" name="groups" value="uploads" chosen label="Make groups from my uploads" />
        <Option type="radio" name="groups" value="list" label="Take a list from a file or a URL" />
      </fieldset>
      {values.groups === 'list' && <GroupListFields onFile={setFile} />}
      <fieldset>
        <legend>Something to look at</legend>
        <Option
          type="checkbox"
          name="sample"
          chosen
          label="Add sample news"
          hint="About 3,000 made-up articles in groups under sample, and two made-up neighbours."
        />
      </fieldset>
      <Problem error={action.error} />
      <div class="row">
        <button type="submit" class="primary" disabled={action.busy}>
          {action.busy ? 'Setting up…' : 'Set up the site'}
        </button>
        <a class="button quiet" href="#/overview">
          Skip
        </a>
      </div>
    </Form>
  );
}

export function Welcome() {
  const known = useLoad(
    () =>
      Promise.all([
        get<{ settings: Setting[] }>('/settings'),
        get<{ revisions: Revision[] }>('/policy/explist/revisions'),
      ]),
    '',
  );
  return (
    <Page title="Set up your site" note="All of this can be changed later.">
      <Loaded of={known}>
        {([{ settings }, { revisions }]) =>
          revisions.length === 0 ? (
            <SetupForm settings={settings} />
          ) : (
            <Notice>
              This site already has a policy. Change it under <a href="#/policy/explist">Policy</a> and{' '}
              <a href="#/settings">Settings</a>.
            </Notice>
          )
        }
      </Loaded>
    </Page>
  );
}
