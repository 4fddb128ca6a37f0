// What a command gives back: a status line, perhaps with a block after it.
export type Response = string | { status: string; pieces: AsyncIterable<Buffer> | Iterable<Buffer> };
export type Command = (words: string[], text: string) => Response | Promise<Response>;
export type Commands = Record<string, Command>;

export const SYNTAX = '501 Syntax error';

/** None may start with a dot. */
export function lines(status: string, texts: string[]): Response {
  return { status, pieces: [Buffer.from(texts.map((text) => `${text}\r\n`).join(''))] };
}

/** The first piece is fetched before the status goes, so that a failure can still be answered. */
export async function listed(status: string, list: AsyncGenerator<Buffer>, ifEmpty?: string): Promise<Response> {
  const first = await list.next();
  if (first.done) return ifEmpty ?? { status, pieces: [] };
  async function* pieces(): AsyncGenerator<Buffer> {
    yield first.value;
    yield* list;
  }
  return { status, pieces: pieces() };
}
