// Says which field of a request broke its schema, and what that field should be, in words for people.
import type { FastifySchemaValidationError } from 'fastify';
import { Failure } from '../base/failure.js';
import { EXPECTED } from '../schema/basics.js';

interface Rules {
  type?: string;
  format?: string;
  enum?: unknown[];
  const?: unknown;
  anyOf?: Rules[];
  minimum?: number;
  maximum?: number;
  [EXPECTED]?: string;
}

/** With `verbose`, Ajv gives each error the schema that was broken. */
type SchemaError = FastifySchemaValidationError & { parentSchema?: object };
export const validatorOptions = { customOptions: { verbose: true, keywords: [EXPECTED] } };

const kinds: Record<string, string> = {
  integer: 'a whole number',
  number: 'a number',
  string: 'text',
  boolean: 'a boolean, true or false',
  array: 'a list',
  object: 'a JSON object',
  null: 'null',
};

const figure = (number: unknown): string => Number(number).toLocaleString('en');

function rangeOf({ minimum, maximum }: Rules): string {
  if (minimum === undefined) return maximum === undefined ? '' : `, at most ${figure(maximum)}`;
  return maximum === undefined ? `, at least ${figure(minimum)}` : ` from ${figure(minimum)} to ${figure(maximum)}`;
}

function describe(rules: Rules): string {
  if (rules[EXPECTED]) return rules[EXPECTED];
  if (rules.anyOf) return rules.anyOf.map(describe).join(', or ');
  if (rules.enum) return `one of ${rules.enum.join(', ')}`;
  if (rules.const !== undefined) return String(rules.const);
  if (rules.format === 'date-time') return 'a time such as 2030-01-31T03:00:00Z';
  return `${kinds[rules.type ?? ''] ?? 'something else'}${rangeOf(rules)}`;
}

function complaintOf({ keyword, params, parentSchema }: SchemaError): string {
  const rules: Rules = parentSchema ?? {};
  const { limit } = params;
  switch (keyword) {
    case 'required':
      return 'is missing';
    case 'minLength':
      return limit === 1 ? 'cannot be empty' : `needs at least ${figure(limit)} characters`;
    case 'maxLength':
      return `can have at most ${figure(limit)} characters`;
    case 'minItems':
      return limit === 1 ? 'cannot be empty' : `needs at least ${figure(limit)} items`;
    case 'maxItems':
      return `can have at most ${figure(limit)} items`;
    case 'pattern':
      return rules[EXPECTED] ? `must be ${rules[EXPECTED]}` : 'is not written as it should be';
    default:
      return `must be ${describe(rules)}`;
  }
}

function failureAt(path: string[], complaint: string): Failure {
  // An item of a list is called by the list's name. The path says which item it is.
  const name = path.findLast((step) => !/^\d+$/.test(step));
  const subject = name === undefined ? 'the body' : name === path.at(-1) ? name : `each of ${name}`;
  return new Failure('BAD_REQUEST', `${subject} ${complaint}`, path.join('.') || undefined);
}

/** Ajv stops at the first fault. It lists the causes, such as each branch of a union, before the fault itself. */
export function failureOf(errors: SchemaError[]): Failure {
  const error = errors.at(-1);
  if (!error) return failureAt([], 'is not as it should be');
  const { propertyName, missingProperty } = error.params;
  const path = error.instancePath.split('/').slice(1);
  if (typeof propertyName === 'string') {
    const fields = [errors[0]?.params.allowedValues].flat().join(', ');
    const detail = `there is no field ${JSON.stringify(propertyName)}; the fields are ${fields}`;
    return new Failure('BAD_REQUEST', detail, [...path, propertyName].join('.'));
  }
  return failureAt(typeof missingProperty === 'string' ? [...path, missingProperty] : path, complaintOf(error));
}

const DEEPEST = 32;

/** Ajv turns the text "Infinity" into a number, and then applies neither a minimum nor a maximum to it. */
export function unsafeNumberIn(value: unknown, path: string[] = []): Failure | undefined {
  if (typeof value === 'number')
    return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? undefined : failureAt(path, 'is too large a number');
  if (typeof value !== 'object' || value === null || Buffer.isBuffer(value)) return undefined;
  if (path.length > DEEPEST) return failureAt(path.slice(0, 1), 'is nested too deeply');
  for (const [key, inner] of Object.entries(value)) {
    const failure = typeof inner === 'string' ? undefined : unsafeNumberIn(inner, [...path, key]);
    if (failure) return failure;
  }
  return undefined;
}
