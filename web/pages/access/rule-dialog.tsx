import type { AccessRule } from '../../../server/schema/access';
import { FormDialog } from '../../components/dialog';
import { Field, Option, type Values } from '../../components/forms';
import { itemsOf } from './saving';

interface Props {
  /** Without one, a rule is being added. */
  rule?: AccessRule;
  onSave(rule: AccessRule): Promise<void>;
  onClose(): void;
}

export function RuleDialog({ rule, onSave, onClose }: Props) {
  const listOf = (text?: string): string[] | undefined => (text?.trim() ? itemsOf(text) : undefined);
  const save = (values: Values): Promise<void> => {
    const [read, post, approve, comment] = ['read', 'post', 'approve', 'comment'].map(
      (name) => values[name]?.trim() || undefined,
    );
    return onSave({
      users: listOf(values.users),
      addresses: listOf(values.addresses),
      read,
      post,
      approve,
      web: values.web ? true : undefined,
      comment,
    });
  };
  const input = (name: string, value?: string) => (
    <input name={name} class="mono" autocomplete="off" autocapitalize="none" defaultValue={value ?? ''} />
  );
  return (
    <FormDialog title={rule ? 'Edit the rule' : 'Add a rule'} verb="Save" onSubmit={save} onClose={onClose}>
      <Field
        label="Users"
        hint="Names, @team, peer:SITE, token:NAME, or * for anyone signed in. If empty, it fits everyone, and strangers too."
      >
        {input('users', rule?.users?.join(', '))}
      </Field>
      <Field label="Addresses" hint="Such as 192.0.2.0/24 or a host name. If empty, any address fits.">
        {input('addresses', rule?.addresses?.join(', '))}
      </Field>
      <Field label="May read" hint="Patterns as in sys, such as all,!alt. An empty one allows nothing.">
        {input('read', rule?.read)}
      </Field>
      <Option
        type="checkbox"
        name="web"
        chosen={rule?.web}
        label="Publish these groups on the web"
        hint="Anyone whom the rule fits can read them at /read/ without signing in, so Users must be empty."
      />
      <Field label="May post to">{input('post', rule?.post)}</Field>
      <Field label="May moderate">{input('approve', rule?.approve)}</Field>
      <Field label="Comment">
        <input name="comment" maxLength={200} autocomplete="off" defaultValue={rule?.comment ?? ''} />
      </Field>
    </FormDialog>
  );
}
