// The schemas in this folder are the API: they validate requests, type the server and its clients,
// and make the OpenAPI document.
import Type, { type Static, type TProperties, type TSchema, type TStringOptions } from './typebox.js';

export const Count = Type.Integer({ minimum: 0 });
export const Time = Type.String({ format: 'date-time' });
export const Bytes = Type.Unsafe<Buffer>({ type: 'string', format: 'binary' });

export const EXPECTED = 'x-expected';

/** Text of a certain form. `expected` finishes the sentence "It must be …", which people get in place of the pattern. */
export function Matching(pattern: string, expected: string, more: TStringOptions = {}) {
  return Type.String({ pattern, [EXPECTED]: expected, ...more });
}

export function Nullable<T extends TSchema>(schema: T) {
  return Type.Union([schema, Type.Null()]);
}

/** An object in which a misspelt field is an error. */
export function Closed<Fields extends TProperties>(fields: Fields) {
  return Type.Object(fields, { propertyNames: { enum: Object.keys(fields) } });
}

export const Edition = Type.Integer({ description: 'Rises with each save. If it is sent and is not the latest: 412' });

export const Tag = Type.String({ description: 'Send it as If-Match, and a change to anything newer gets 412' });

export const Problem = Type.Object(
  {
    type: Type.String(),
    title: Type.String(),
    status: Type.Integer(),
    detail: Type.String(),
    field: Type.Optional(
      Type.String({ description: 'The field at fault, by name or by a path such as rules.0.groups' }),
    ),
  },
  { description: 'An RFC 9457 problem document' },
);
export type Problem = Static<typeof Problem>;
