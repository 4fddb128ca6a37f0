// What a command gives back: a status line, perhaps with a short block after it. A long reply is sent by the
// connection's own thread while it is made, and the command then gives back a function that sets that going.
import type { NntpConnection } from '../core/nntp-connection.js';

export type Response = string | { status: string; lines: string[] } | ((connection: NntpConnection) => Promise<void>);
export type Command = (words: string[], text: string) => Response | Promise<Response>;
export type Commands = Record<string, Command>;

export const SYNTAX = '501 Syntax error';

/** A command that takes no arguments. */
export function bare(answer: () => Response | Promise<Response>): Command {
  return (words) => (words.length > 0 ? SYNTAX : answer());
}

export function lines(status: string, texts: string[]): Response {
  return { status, lines: texts };
}
