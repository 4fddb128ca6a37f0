// Exit statuses, and which failure earns which.
import { failureCodeOf } from '../base/failure.js';

export const Exit = { done: 0, failed: 1, usage: 2, tryLater: 75 } as const;
export type Exit = (typeof Exit)[keyof typeof Exit];

export class CommandError extends Error {
  constructor(
    readonly exit: Exit,
    message: string,
  ) {
    super(message);
  }
}

export class UsageError extends CommandError {
  constructor(message: string) {
    super(Exit.usage, message);
  }
}

/** Undefined for an error that nobody foresaw. */
export function exitFor(error: unknown): Exit | undefined {
  if (error instanceof CommandError) return error.exit;
  const code = failureCodeOf(error);
  if (code === 'TRY_LATER') return Exit.tryLater;
  if (code === 'BAD_REQUEST') return Exit.usage;
  return code || (error as NodeJS.ErrnoException).syscall ? Exit.failed : undefined;
}
