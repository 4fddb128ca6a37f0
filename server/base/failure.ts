// Failures that a user can act on. The core's errors carry the first three codes too.
const codes = ['TRY_LATER', 'BAD_DATA', 'BAD_REQUEST', 'FORBIDDEN', 'NOT_FOUND', 'GONE', 'CONFLICT', 'STALE'] as const;
export type FailureCode = (typeof codes)[number];

export class Failure extends Error {
  constructor(
    readonly code: FailureCode,
    message: string,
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
