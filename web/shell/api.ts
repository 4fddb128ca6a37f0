// Calls the public API as whoever is signed in.

import { signal } from '@preact/signals';
import type { Session } from '../../server/schema/accounts';
import { type Query, searchOf } from './route';

export const session = signal<Session | undefined>(undefined);

/** Pages that may name any group are closed to a user whom the access rules limit. */
export function readsAll(): boolean {
  return session.value?.may?.readAll !== false;
}

export function mayChange(): boolean {
  return session.value?.user?.role === 'admin';
}

/** The server's role, if that is one in which it refuses changes. */
export function readOnlyRole(): 'standby' | 'replaced' | undefined {
  const role = session.value?.objectStoreRole;
  return role === 'standby' || role === 'replaced' ? role : undefined;
}

/** A form shows it beside the input that `field` names. */
export class FieldError extends Error {
  constructor(
    message: string,
    readonly field?: string,
  ) {
    super(message);
  }
}

export class ApiError extends FieldError {
  constructor(
    readonly status: number,
    message: string,
    field?: string,
  ) {
    super(message, field);
  }
}

/** For a call whose whole body is one input, so that the server cannot name it. */
export function blame(field: string): (error: Error) => never {
  return (error) => {
    throw error instanceof ApiError && error.status === 400 ? new ApiError(400, error.message, field) : error;
  };
}

export interface Call {
  query?: Query;
  /** A Blob is sent as it is, and anything else as JSON. */
  body?: Blob | object;
  ifMatch?: string;
  /** Refuses to replace something that exists. */
  onlyNew?: boolean;
  /** A status that is an answer rather than a failure. */
  alsoAccept?: number;
}

export const UNREACHABLE = 'the server does not answer; check that it is running';

/** A template whose values are percent-encoded. */
export function path(words: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(words, ...values.map(encodeURIComponent));
}

export function urlOf(route: string, query: Query = {}): string {
  return new URL(`api/v1${route}${searchOf(query)}`, location.href).href;
}

export function csrfHeader(): Record<string, string> {
  return { 'tidings-csrf': session.value?.csrf ?? '' };
}

export function failureOf(status: number, body: string): ApiError {
  if (status === 401) session.value = { user: null, hasUsers: true };
  try {
    const { detail, field } = JSON.parse(body);
    return new ApiError(status, detail ?? `the server answered ${status}`, field);
  } catch {
    return new ApiError(status, `the server, or a proxy before it, answered ${status}`);
  }
}

export async function request(
  method: string,
  route: string,
  { query, body, ifMatch, onlyNew, alsoAccept }: Call = {},
): Promise<Response> {
  const response = await fetch(urlOf(route, query), {
    method,
    headers: {
      ...csrfHeader(),
      ...(ifMatch ? { 'if-match': ifMatch } : {}),
      ...(onlyNew ? { 'if-none-match': '*' } : {}),
    },
    body: body === undefined || body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => Promise.reject(new ApiError(0, UNREACHABLE)));
  if (response.ok || response.status === alsoAccept) return response;
  throw failureOf(response.status, await response.text());
}

export async function send<T = void>(method: string, route: string, call: Call = {}): Promise<T> {
  const response = await request(method, route, call);
  return response.status === 204 ? (undefined as T) : response.json();
}

export function get<T>(route: string, query?: Query): Promise<T> {
  return send<T>('GET', route, { query });
}
