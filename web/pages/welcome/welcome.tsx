// The first run: a name, a group list and a preset, on one form.

import { useState } from 'preact/hooks';
import type { Setting } from '../../../server/schema/accounts';
import type { Status } from '../../../server/schema/site';
import { Field, Form, Option, type Values } from '../../components/forms';
import { fetchGroupList, GroupListFields } from '../../components/group-list';
import { Page } from '../../components/page';
import { makeChange } from '../../components/review';
import { Loaded, Notice, Problem } from '../../components/states';
import { get, request } from '../../shell/api';
import { sentence } from '../../shell/format';
import { useAction, useLoad } from '../../shell/hooks';
import { go } from '../../shell/route';

interface Known {
  site: Setting | undefined;
  hasNews: boolean;
  hasPolicy: boolean;
}

const NEXT_FOR_ARCHIVE = 'Next, import your files under Batches, and publish groups under Access.';

async function lookUp(): Promise<Known> {
  const [{ settings }, { articles }, explist] = await Promise.all([
    get<{ settings: Setting[] }>('/settings'),
    get<Status>('/status'),
    request('GET', '/policy/explist').then((response) => response.text()),
  ]);
  return { site: settings.find(({ name }) => name === 'site'), hasNews: articles > 0, hasPolicy: explist !== '' };
}

// A site that has no news yet has nothing to lose, so it is set up without a question.
async function setUp(values: Values, file: File | undefined, { site, hasNews }: Known): Promise<void> {
  const { preset, sample } = values;
  await makeChange(
    {
      title: 'Review the set-up',
      method: 'POST',
      route: '/site-setup',
      query: { preset, site: values.site === site?.value ? undefined : values.site, sample: Boolean(sample) },
      body: values.groups === 'list' ? await fetchGroupList(file, values) : undefined,
      basedOn: site && [site.tag],
      done: ({ change }) =>
        ['The site is ready.', ...(preset === 'archive' ? [NEXT_FOR_ARCHIVE] : []), ...change.notes.map(sentence)].join(
          ' ',
        ),
    },
    (change) => hasNews || change.notes.length > 0,
  );
  go('#/overview');
}

function SetupForm({ known }: { known: Known }) {
  const action = useAction();
  const [file, setFile] = useState<File>();
  const [values, setValues] = useState<Values>({});
  const { site } = known;
  return (
    <Form
      class="card stack narrow"
      onInput={setValues}
      onSubmit={(given) => action.run(() => setUp(given, file, known))}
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
          hint="Keeps everything, however old, compresses it after a day, indexes it for search, and creates the groups that your uploads name. Nothing is public until you publish it under Access."
        />
      </fieldset>
      <fieldset class="stack tight">
        <legend>Which groups?</legend>
        <Option type="radio" name="groups" value="uploads" chosen label="Make groups from my uploads" />
        <Option
          type="radio"
          name="groups"
          value="list"
          label="Take a list from a file or a URL"
          hint="Its groups are added to any that the site has."
        />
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
  return (
    <Page title="Set up your site" note="All of this can be changed later.">
      <Loaded of={useLoad(lookUp, '')}>
        {(known) =>
          !known.hasPolicy ? (
            <SetupForm known={known} />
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
