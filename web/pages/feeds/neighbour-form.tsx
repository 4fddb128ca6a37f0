// One form for a neighbour: its entry in sys, and the three ways in which it may connect.

import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Peer, PeerTest } from '../../../server/schema/peers';
import { Field, Form, Option, type Values } from '../../components/forms';
import { Card } from '../../components/page';
import { makeChange } from '../../components/review';
import { Problem } from '../../components/states';
import { path, send } from '../../shell/api';
import { useAction } from '../../shell/hooks';
import { go, href } from '../../shell/route';
import { changeOf, patchOf } from './neighbour-values';
import { Transcript } from './transcript';

function TextField({
  label,
  hint,
  value,
  ...input
}: {
  label: string;
  name: string;
  hint?: string;
  value?: string | number;
  required?: boolean;
  readOnly?: boolean;
  pattern?: string;
  title?: string;
}) {
  return (
    <Field label={label} hint={hint}>
      <input {...input} defaultValue={`${value ?? ''}`} autocomplete="off" spellcheck={false} />
    </Field>
  );
}

function LinkSection({
  name,
  title,
  on,
  children,
}: {
  name: string;
  title: string;
  on: boolean;
  children: ComponentChildren;
}) {
  const [open, setOpen] = useState(on);
  return (
    <fieldset class="card stack" aria-label={title}>
      <label class="choice">
        <input type="checkbox" name={name} checked={open} onChange={() => setOpen(!open)} />
        <strong>{title}</strong>
      </label>
      {open && <div class="columns">{children}</div>}
    </fieldset>
  );
}

function LoginFields({ part, saved, hint }: { part: string; saved?: Peer['inbound' | 'outbound']; hint: string }) {
  return (
    <>
      <TextField label="User name" name={`${part}.username`} value={saved?.username} hint={hint} />
      <div class="stack tight">
        <Field label="Password" hint={saved?.hasPassword ? 'Leave it empty to keep the saved one.' : undefined}>
          <input name={`${part}.password`} class="secret" autocomplete="off" spellcheck={false} />
        </Field>
        {saved?.hasPassword && <Option type="checkbox" name={`${part}.forget`} label="Forget the saved one" />}
      </div>
    </>
  );
}

function RemoteFields({ part, saved }: { part: string; saved?: Peer['outbound' | 'pull'] }) {
  const hint = "nntp://host, nntps://host, or another Tidings' https:// address.";
  return (
    <>
      <TextField label="URL" name={`${part}.url`} value={saved?.url} required hint={hint} />
      <LoginFields
        part={part}
        saved={saved}
        hint="If it asks for one. Over HTTP, the password is a token that it made."
      />
      <Field label="Certificate to trust" hint="PEM. Only if no public authority signed it.">
        <textarea name={`${part}.ca`} rows={1} defaultValue={saved?.ca} />
      </Field>
      <Option
        type="checkbox"
        name={`${part}.starttls`}
        label="Require STARTTLS"
        hint="For nntp://. The call fails if TLS cannot begin."
        chosen={saved?.starttls}
      />
    </>
  );
}

function SysFields({ peer }: { peer?: Peer }) {
  const sys = peer ? peer.sys : { groups: 'all,!control,!junk,!local', distributions: 'all,!local' };
  const whole = { pattern: '\\d*', hint: 'Empty for no cap.' };
  return (
    <Card title="What it is sent" note="This is its entry in sys.">
      <div class="columns">
        <TextField
          label="Name"
          name="site"
          value={peer?.site}
          readOnly={!!peer}
          required
          pattern={'(?![.\\s]*$).*'}
          title="Give the name that it puts in Path, such as news.example.org."
          hint="As it appears in Path."
        />
        <TextField label="Aliases" name="aliases" value={peer?.sys?.aliases} hint="Its other names in Path." />
        <TextField
          label="Groups"
          name="groups"
          value={sys?.groups}
          hint={`Patterns, such as comp,!comp.sys. ${peer?.sys ? '!all sends nothing.' : 'Empty sends nothing.'}`}
          required={!!peer?.sys}
        />
        <TextField label="Distributions" name="distributions" value={sys?.distributions} hint="Empty for all." />
        <TextField label="At most this many bytes" name="maxBytes" value={peer?.sys?.maxBytes} {...whole} />
        <TextField label="In at most this many groups" name="maxGroups" value={peer?.sys?.maxGroups} {...whole} />
      </div>
    </Card>
  );
}

function LinkSections({ peer: { inbound, outbound, pull } = {} }: { peer?: Partial<Peer> }) {
  return (
    <>
      <LinkSection name="outbound" title="We push to it" on={!!outbound}>
        <RemoteFields part="outbound" saved={outbound} />
        <TextField label="Connections" name="outbound.connections" value={outbound?.connections ?? 2} pattern="\d*" />
        <Option
          type="checkbox"
          name="outbound.post"
          label="Send only local posts, by POST"
          hint="For a reader's account at a provider."
          chosen={outbound?.post}
        />
      </LinkSection>
      <LinkSection name="inbound" title="It pushes to us, by NNTP" on={!!inbound}>
        <TextField
          label="Addresses"
          name="inbound.addresses"
          value={inbound?.addresses?.join(', ')}
          hint="Host names, addresses or ranges. With a password too, it needs both."
        />
        <LoginFields part="inbound" saved={inbound} hint="By default, its name." />
        <TextField label="Groups it may send" name="inbound.groups" value={inbound?.groups} hint="Empty for any." />
        <TextField
          label="Most open at once"
          name="inbound.connections"
          value={inbound?.connections}
          pattern="\d*"
          hint="Its connections. Empty for the site's limits."
        />
        <Option type="checkbox" name="inbound.read" label="It may read too" chosen={inbound?.read} />
      </LinkSection>
      <LinkSection name="pull" title="We pull from it" on={!!pull}>
        <RemoteFields part="pull" saved={pull} />
        <TextField
          label="Schedule"
          name="pull.schedule"
          value={pull?.schedule}
          hint="Cron. Empty for every ten minutes."
        />
        <TextField label="Groups to pull" name="pull.groups" value={pull?.groups} hint="Empty for those in active." />
        <TextField
          label="Days to go back at first"
          name="pull.firstDays"
          value={pull?.firstDays}
          pattern="\d*"
          hint="For each group's first pull. Empty for all."
        />
        <TextField
          label="Articles to take at first"
          name="pull.firstArticles"
          value={pull?.firstArticles}
          pattern="\d*"
          hint="The latest of each group. Empty for all."
        />
      </LinkSection>
    </>
  );
}

export function NeighbourForm({ peer }: { peer?: Peer }) {
  const action = useAction();
  const [edits, setEdits] = useState(0); // a result is shown only for the form as it was tested
  const [tested, setTested] = useState<{ edits: number; test: PeerTest }>();
  const nameOf = (values: Values): string => values.site?.trim() ?? '';
  const save = async (values: Values): Promise<void> => {
    const site = nameOf(values);
    await makeChange({
      title: peer ? `Review the changes to ${site}` : `Add ${site}?`,
      route: path`/peers/${site}`,
      ...(peer
        ? { method: 'PATCH', body: patchOf(values, peer), basedOn: [peer.tag] }
        : { method: 'PUT', body: changeOf(values), onlyNew: true }),
      done: `Saved ${site}. It is in force.`,
    });
    go(href(['feeds', site]));
  };
  const test = async (values: Values): Promise<void> => {
    setTested(undefined);
    if (!values.outbound && !values.pull)
      throw new Error('only a neighbour that we push to or pull from can be called');
    setTested({
      edits,
      test: await send<PeerTest>('POST', path`/peers/${nameOf(values)}/test`, { body: changeOf(values) }),
    });
  };
  return (
    <Form
      class="stack narrow"
      onInput={() => setEdits(edits + 1)}
      onSubmit={(values) => action.run(() => (values.test ? test : save)(values))}
    >
      <SysFields peer={peer} />
      <LinkSections peer={peer} />
      {tested?.edits === edits && <Transcript test={tested.test} />}
      <Problem error={action.error} />
      <div class="row">
        <button type="submit" class="primary" disabled={action.busy}>
          Save
        </button>
        <button type="submit" name="test" value="yes" disabled={action.busy}>
          Test
        </button>
        <a class="button" href={href(peer ? ['feeds', peer.site] : ['feeds'])}>
          Cancel
        </a>
      </div>
    </Form>
  );
}
