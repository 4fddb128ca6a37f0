// The API, drawn from its own OpenAPI document.
import { Card } from '../../components/page';
import { Loaded, Tag } from '../../components/states';
import { Table } from '../../components/table';
import { urlOf } from '../../shell/api';
import { useGet } from '../../shell/hooks';

interface Schema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
}

interface Body {
  content?: Record<string, { schema: Schema }>;
}

interface Operation {
  summary?: string;
  description?: string;
  'x-roles'?: string[];
  parameters?: { name: string; in: string; description?: string; schema: Schema }[];
  requestBody?: Body;
  responses: Record<string, Body>;
}

interface Part {
  name: string;
  place: string;
  schema: Schema;
}

function typeOf(schema: Schema): string {
  if (schema.enum) return schema.enum.join(' | ');
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' | ');
  return schema.items ? `${typeOf(schema.items)}[]` : [schema.type].flat().join(' | ');
}

function fieldsOf(schema: Schema, place: string, prefix = ''): Part[] {
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
    { name: prefix + name, place, schema: field },
    ...fieldsOf(field.items ?? field, place, `${prefix}${name}${field.items ? '[]' : ''}.`),
  ]);
}

function partsOf({ parameters = [], requestBody, responses }: Operation): Part[] {
  const ofBody = (body: Body | undefined, place: string): Part[] =>
    Object.entries(body?.content ?? {}).flatMap(([type, { schema }]) =>
      schema.properties ? fieldsOf(schema, place) : [{ name: type, place, schema }],
    );
  return [
    ...parameters.map((one) => ({
      name: one.name,
      place: one.in,
      schema: { ...one.schema, description: one.description },
    })),
    ...ofBody(requestBody, 'body'),
    ...ofBody(responses[200] ?? responses[201], 'answer'),
  ];
}

function OneRoute({ method, route, operation }: { method: string; route: string; operation: Operation }) {
  return (
    <details class="operation">
      <summary>
        <Tag tone={method === 'get' ? 'good' : method === 'delete' ? 'bad' : 'warn'}>{method.toUpperCase()}</Tag>{' '}
        <code>{route}</code> <span class="faint">{operation.summary}</span>
      </summary>
      <p>
        {operation.description} For {operation['x-roles']?.join(', ') ?? 'anyone'}.
      </p>
      <Table
        label={`${method} ${route}`}
        rows={partsOf(operation)}
        columns={[
          { head: 'In', kind: 'fit', cell: (part) => <span class="faint">{part.place}</span> },
          { head: 'Name', kind: 'fit', cell: (part) => <code>{part.name}</code> },
          { head: 'Type', kind: 'code', cell: (part) => typeOf(part.schema) },
          { head: 'Meaning', wide: true, cell: (part) => part.schema.description },
        ]}
      />
    </details>
  );
}

export function ApiReference() {
  const document = useGet<{ paths: Record<string, Record<string, Operation>> }>('/openapi.json');
  return (
    <Card
      title="API reference"
      note={
        <>
          The console uses only these routes. Send a token as <code>Authorization: Bearer TOKEN</code>.
        </>
      }
      actions={
        <a class="button" href={urlOf('/openapi.json')} download>
          Download OpenAPI
        </a>
      }
    >
      <Loaded of={document}>
        {({ paths }) => (
          <div>
            {Object.entries(paths)
              .toSorted(([a], [b]) => a.localeCompare(b))
              .flatMap(([route, methods]) =>
                Object.entries(methods).map(([method, operation]) => (
                  <OneRoute key={method + route} method={method} route={route} operation={operation} />
                )),
              )}
          </div>
        )}
      </Loaded>
    </Card>
  );
}
