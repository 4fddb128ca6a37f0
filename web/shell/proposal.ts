// A change as the console sends it: first dry, and then for real, on the condition that nothing has changed in between.
import type { ChangeReport, Reported } from '../../server/schema/changes';
import { ApiError, type Call, send } from './api';

export interface ChangeRequest extends Pick<Call, 'query' | 'body'> {
  method: 'PUT' | 'PATCH' | 'POST' | 'DELETE';
  route: string;
  /** The tags of what the person saw when they began. */
  basedOn?: string[];
  /** It adds something, and must never replace one of the same name. */
  onlyNew?: boolean;
  /** If the body itself says what it expects: the body without that. */
  regardless?: Call['body'];
}

export interface Preview {
  change: ChangeReport;
  /** Someone else has changed the same thing. The change is then worked out against their version. */
  conflict?: string;
}

function call<Reply>(request: ChangeRequest, tags: string[] | undefined, dryRun?: true): Promise<Reply> {
  const { method, route, query, body, onlyNew } = request;
  const ifMatch = tags?.map((tag) => (tag.includes('"') ? tag : `"${tag}"`)).join(', ');
  return send<Reply>(method, route, { query: { ...query, dryRun }, body, ifMatch, onlyNew });
}

const regardless = (request: ChangeRequest): ChangeRequest => ({
  ...request,
  body: request.regardless ?? request.body,
});

/** The server's words for what was changed by someone else, without its advice to scripts. */
function conflictIn(error: unknown, { onlyNew }: ChangeRequest): string {
  if (!(error instanceof ApiError && error.status === 412) || onlyNew) throw error;
  return error.message.replace(/ since (it was|they were) read.*/, '');
}

async function againstTheirs(request: ChangeRequest, conflict: string): Promise<Preview> {
  return { conflict, change: (await call<Reported>(regardless(request), undefined, true)).change };
}

export async function preview(request: ChangeRequest): Promise<Preview> {
  try {
    return { change: (await call<Reported>(request, request.basedOn, true)).change };
  } catch (error) {
    return againstTheirs(request, conflictIn(error, request));
  }
}

/** As after a lost reply, or when two people do the same. */
export function isDoneAlready({ conflict, change }: Preview): boolean {
  return conflict !== undefined && change.parts.every(({ diff }) => diff?.added === 0 && diff.removed === 0);
}

/** The preview once more. News arrives while a person reads, and alters the cost without altering any tag. */
export async function previewAgain(request: ChangeRequest, { change, conflict }: Preview): Promise<Preview> {
  try {
    return {
      conflict,
      change: (await call<Reported>(conflict ? regardless(request) : request, change.tags, true)).change,
    };
  } catch (error) {
    return againstTheirs(request, conflictIn(error, request));
  }
}

/** Makes the change that was previewed. If someone came between, it gives a new preview instead. */
export async function commit<Reply>(
  request: ChangeRequest,
  { change, conflict }: Preview,
): Promise<{ reply: Reply } | { overtaken: Preview }> {
  try {
    return { reply: await call<Reply>(conflict ? regardless(request) : request, change.tags) };
  } catch (error) {
    return { overtaken: await againstTheirs(request, conflictIn(error, request)) };
  }
}
