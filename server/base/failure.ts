// Failures that a user can act on. The core's errors carry the first three codes too.
const codes = ['TRY_LATER', 'BAD_DATA', 'BAD_REQUEST', 'FORBIDDEN', 'NOT_FOUND', 'GONE', 'CONFLICT', 'STALE'] as const;
export type FailureCode = (typeof codes)[number];

export class Failure extends Error {
  /** `field` is the name, or the dotted path such as `rules.0.groups`, of the part of the request that is at fault. */
  constructor(
    readonly code: FailureCode,
    message: string,
    readonly field?: string,
  ) {
    super(message);
  }
}

/** Undefined for an error that nobody foresaw. */
export function failureCodeOf(error: unknown): FailureCode | undefined {
  const code = String((error as { code?: unknown } | undefined)?.code);
  if (/^(SQLITE_(FULL|IOERR|BUSY|NOMEM)|ENOSPC|EDQUOT|EIO|EMFILE)/.test(code)) return 'TRY_LATER';
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return 'BAD_DATA';
  return codes.find((known) => known === code);
}

/** Does some work that rests on one field of a request. If it finds its input bad, that field is named as the cause. */
export async function blaming<Result>(field: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (failureCodeOf(error) !== 'BAD_REQUEST' || (error as Failure).field) throw error;
    throw new Failure('BAD_REQUEST', (error as Error).message, field);
  }
}

/** For an upload or an import that could not go on. What it had accepted is kept. */
export function stoppedAfter(cause: string, accepted: number): Failure {
  const count = accepted === 1 ? '1 article was' : `${accepted.toLocaleString('en-US')} articles were`;
  return new Failure('TRY_LATER', accepted > 0 ? `${cause}. ${count} accepted before that, and kept` : cause);
}
