import type { CallerView } from '../../../server/schema/access';
import { Field, Form } from '../../components/forms';
import { GROUPS_ON_A_PAGE, GroupPager, narrowSearch } from '../../components/group-search';
import { Card } from '../../components/page';
import { Loaded, Notice } from '../../components/states';
import { Table } from '../../components/table';
import { number, sentence } from '../../shell/format';
import { useGet } from '../../shell/hooks';
import { useRoute } from '../../shell/route';

export function ViewAs() {
  const { user, address, search, offset } = useRoute().query;
  const view = useGet<CallerView>('/access/view', { user, address, search, offset, limit: GROUPS_ON_A_PAGE });
  const input = (name: string, value = '', placeholder = '') => (
    <input name={name} defaultValue={value} placeholder={placeholder} autocomplete="off" autocapitalize="none" />
  );
  return (
    <Card title="The site as a caller sees it" note="A group that is not listed does not exist for them.">
      <Form
        class="row ends"
        onSubmit={(values) =>
          narrowSearch({ user: values.user?.trim(), address: values.address?.trim(), search: values.search?.trim() })
        }
      >
        <Field label="User or neighbour" grow>
          {input('user', user, 'A stranger')}
        </Field>
        <Field label="Address" grow>
          {input('address', address)}
        </Field>
        <Field label="Groups containing" grow>
          {input('search', search)}
        </Field>
        <button type="submit" class="primary">
          Show
        </button>
      </Form>
      <Loaded of={view}>
        {({ reason, groups, total }) => (
          <>
            <Notice>{sentence(reason)}</Notice>
            <Table
              label="Their groups"
              rows={groups}
              empty={search ? 'No group of theirs matches.' : 'They may read no group.'}
              columns={[
                { head: 'Group', cell: ({ name }) => name },
                {
                  head: 'May',
                  kind: 'fit',
                  cell: ({ post, approve }) => `Read${post ? ', post' : ''}${approve ? ', moderate' : ''}`,
                },
                { head: 'Articles', kind: 'number', cell: ({ count }) => number(count) },
              ]}
            />
            {total > 0 && <GroupPager total={total} />}
          </>
        )}
      </Loaded>
    </Card>
  );
}
