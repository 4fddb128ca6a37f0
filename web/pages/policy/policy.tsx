import { policyFiles } from '../../../server/schema/names';
import { Links, Page } from '../../components/page';
import { href, useRoute } from '../../shell/route';
import { ActiveForm } from './active-form';
import { isChanged, useDrafts } from './draft';
import { FileEditor } from './file-editor';
import { Revisions } from './revisions';
import { RoutingMapView } from './routing-map';
import { Tester } from './tester';

const purposes = {
  sys: 'What this site accepts, and what each neighbour gets.',
  active: 'The groups that this site files articles in.',
  explist: 'How long each group keeps its articles. The first line that fits a group governs it.',
  newsgroups: 'A description for each group: its name, a tab, and a few words.',
  moderators:
    'Where the posts to each moderated group go, as in comp.*:%s@moderators.example.org. With the address local, they wait under Moderation. The first line that fits decides.',
};

export function Policy() {
  const [, tab = 'sys', asked] = useRoute().parts;
  const drafts = useDrafts();
  const file = policyFiles.find((name) => name === tab);
  const views = file === 'newsgroups' || file === 'moderators' ? ['text', 'revisions'] : ['form', 'text', 'revisions'];
  const view = views.find((name) => name === asked) ?? views[0];
  const tabs = [
    ...policyFiles.map((name) => ({ name, label: isChanged(drafts[name]) ? `${name} (unsaved)` : name })),
    { name: 'tester', label: 'Tester' },
    { name: 'map', label: 'Map' },
  ];
  const body = () => {
    if (!file) return tab === 'map' ? <RoutingMapView /> : <Tester />;
    if (view === 'revisions') return <Revisions key={file} file={file} />;
    return file === 'active' && view === 'form' ? (
      <ActiveForm />
    ) : (
      <FileEditor key={file} file={file} asText={view === 'text'} />
    );
  };
  return (
    <Page title="Policy">
      <Links
        kind="tabs"
        label="Policy"
        choices={tabs.map(({ name, label }) => ({ label, href: href(['policy', name]), current: name === tab }))}
      />
      {file && (
        <div class="row apart">
          <p class="faint grow">{purposes[file]}</p>
          <Links
            kind="switch"
            label="View"
            choices={views.map((name) => ({ label: name, href: href(['policy', file, name]), current: name === view }))}
          />
        </div>
      )}
      {body()}
    </Page>
  );
}
