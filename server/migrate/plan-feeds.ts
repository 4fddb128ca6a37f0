// Plans the entries of sys and the neighbours, each by itself, so that an edit of one holds up no other.
import { scrypt } from 'node:crypto';
import { promisify } from 'node:util';
import { type Place, unreadable } from './files.js';
import type { Planning } from './job.js';
import type { InnNeighbour } from './neighbours.js';
import type { Routing } from './routing.js';

type SysLine = { text: string; name?: string; from?: Place };

/** Each entry is one item, however many lines it has. The entry with this site's name counts as ME. */
async function linesOfSys({ parts }: Planning, text: Buffer, site: string): Promise<SysLine[]> {
  const lines: (SysLine | undefined)[] = (text.toString().match(/.*(\r\n?|\n)|.+/g) ?? []).map((line) => ({
    text: line.trimEnd(),
  }));
  for (const { line, lastLine, fields } of (await parts.core.ask('outline', 'sys', text)).entries) {
    const name = fields[0]?.toLowerCase();
    const whole = lines.slice(line - 1, lastLine).map((one) => one?.text);
    lines.fill(undefined, line, lastLine);
    lines[line - 1] = { text: whole.join('\n'), name: name === site.toLowerCase() ? 'me' : name };
  }
  return lines.filter((line) => line !== undefined);
}

/** Gives the names of the feeds that are new here. */
export async function planSys(planning: Planning, { me, routes }: Routing, site: string): Promise<string[]> {
  const { parts, change, ledger } = planning;
  const live = (await parts.policy.read('sys')).text;
  let lines = await linesOfSys(planning, live, site);
  const wanted: SysLine[] = [{ ...me, name: 'me' }, ...routes].map((one) => ({
    text: one.text,
    name: one.name.toLowerCase(),
    from: one,
  }));
  const added: string[] = [];
  let altered = false;
  for (const name of ledger.namesOf(
    'sys',
    wanted.map((line) => line.name ?? ''),
  )) {
    const named = (all: SysLine[]): SysLine[] => all.filter((line) => line.name === name);
    const textOf = (all: SysLine[]): string | undefined =>
      named(all)
        .map(({ text }) => text)
        .join('\n') || undefined;
    const { file, line } = named(wanted)[0]?.from ?? { file: me.file };
    const take = (): string | undefined => {
      const at = lines.findIndex((one) => one.name === name);
      if (at < 0 && name !== 'me') added.push(name);
      lines = lines.filter((one) => one.name !== name).toSpliced(at < 0 ? lines.length : at, 0, ...named(wanted));
      altered = true;
      return textOf(wanted);
    };
    await ledger.offer({
      file,
      line,
      key: `sys:${name}`,
      what: `the entry ${name} of sys`,
      theirs: textOf(wanted),
      ours: textOf(lines),
      take,
    });
  }
  if (!altered) return [];
  const text = Buffer.from(lines.map((line) => `${line.text}\n`).join(''));
  const [error] = (await parts.policy.plan(change, 'sys', text, live)).errors;
  const places = lines.flatMap((line) => line.text.split('\n').map(() => line.from));
  if (error) throw unreadable(places[error.line - 1] ?? { file: me.file }, error.message);
  return added;
}

/** The ledger keeps a quick hash of this, which must not make the password of a caller easy to guess. */
async function withSlowHash({ name, links }: InnNeighbour): Promise<object> {
  const { password } = links.inbound ?? {};
  const hash = password && ((await promisify(scrypt)(password, name, 16)) as Buffer).toString('hex');
  return { ...links, inbound: links.inbound && { ...links.inbound, password: hash } };
}

export async function planNeighbours(planning: Planning, file: string, neighbours: InnNeighbour[]): Promise<void> {
  const { parts, change, ledger, report } = planning;
  const wanted = new Map(neighbours.map((one) => [one.name.toLowerCase(), one]));
  for (const key of ledger.namesOf('neighbour', wanted.keys())) {
    const theirs = wanted.get(key);
    const name = theirs?.name ?? key;
    const taken = await ledger.offer({
      file: theirs?.file ?? file,
      line: theirs?.line,
      key: `neighbour:${key}`,
      what: `the neighbour ${name}`,
      theirs: theirs && (await withSlowHash(theirs)),
      ours: parts.neighbours.find(name)?.setup as unknown,
      async take() {
        if (theirs) await parts.neighbourEditor.planWhole(change, name, theirs.links);
        else await parts.neighbourEditor.planRemoval(change, name, false);
        return change.planned('neighbour', name);
      },
    });
    if (taken && theirs) report.count('neighbours', 1);
  }
}
