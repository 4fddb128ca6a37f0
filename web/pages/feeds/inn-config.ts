// What a neighbour that runs INN adds to its own files.
import type { Peer } from '../../../server/schema/peers';

export interface OwnAddress {
  site: string;
  host: string;
  /** For NNTP without TLS: a number, or off. */
  port: string;
  requiresTls: boolean;
}

interface Pattern {
  sign: string;
  /** With * for all. */
  words: string[];
  weight: number;
}

function patternOf(text: string): Pattern {
  const sign = /^[!@]?/.exec(text)?.[0] ?? '';
  const words = text
    .slice(sign.length)
    .split('.')
    .map((word) => (word === 'all' ? '*' : word));
  // At equal weight, the one with the earlier `all` decides.
  return { sign, words, weight: words.reduce((sum, word, at) => sum + (word === '*' ? 19 + 0.5 ** (at + 2) : 20), 0) };
}

/** The places of each `all` that has a name after it. There INN's * would take several words. */
const looseAt = ({ words }: Pattern): number[] =>
  [...words.keys()].filter((at) => words[at] === '*' && words.slice(at).some((word) => word !== '*'));

function globsOf(sign: string, words: string[]): string[] {
  const glob = sign + words.join('.');
  return glob.endsWith('*') ? [glob] : [glob, `${glob}.*`];
}

/**
 * INN lets the last pattern that fits decide, so the heavier come later. It cannot say "one word", so the result may
 * send more than is wanted, which this site refuses, but never less. An exclusion such as !all.test is followed by
 * patterns that give back what it took too much. So that those undo no other exclusion, it comes right after the
 * pattern that it narrows, or else is left out.
 */
export function wildmatOf(list: string): string {
  const patterns = list
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(patternOf)
    .sort((a, b) => a.weight - b.weight);
  const loose = patterns.filter((one) => one.sign && looseAt(one).length > 0);
  const baseOf = ({ words }: Pattern): Pattern | undefined => {
    const start = `${words.slice(0, words.indexOf('*')).join('.')}.`;
    return patterns.findLast(
      (one) => !one.sign && (one.words.join() === '*' || start.startsWith(`${one.words.join('.')}.`)),
    );
  };
  const narrowly = (one: Pattern): string[] => [
    ...globsOf(one.sign, one.words),
    ...looseAt(one).flatMap((at) => globsOf('', one.words.with(at, '*.*'))),
  ];
  const globs = patterns
    .filter((one) => !loose.includes(one))
    .flatMap((one) => [
      ...globsOf(one.sign, one.words),
      ...loose.filter((other) => baseOf(other) === one).flatMap(narrowly),
    ]);
  return globs.join(',') || '!*';
}

/** Why its innfeed cannot send to this site, if it cannot. */
export function innfeedObstacle({ inbound }: Peer, { port, requiresTls }: OwnAddress): string | undefined {
  if (!inbound) return undefined;
  if (!/^[1-9]/.test(port))
    return 'INN cannot send to this site yet. Its innfeed has no TLS, and needs a plain NNTP port: start this server with --nntp-port 119, or another number.';
  if (requiresTls && inbound.hasPassword)
    return 'INN cannot sign in here. Its innfeed has no TLS, and this site takes no password without it. Admit the neighbour by its address alone.';
  return undefined;
}

/** By the name of the file, and last the commands that put them in force. */
export function innLines(peer: Peer, own: OwnAddress): Record<string, string> {
  const [{ inbound, outbound }, { site, host, port }] = [peer, own];
  const block = (lines: (string | false | undefined)[]): string =>
    `peer ${site} {\n${lines.map((line) => (line ? `    ${line}\n` : '')).join('')}}`;
  const files: Record<string, string> = {};
  if (outbound?.url.startsWith('nntp') && !outbound.post)
    files['incoming.conf'] = block([`hostname: "${host}"`, outbound.hasPassword && 'password: "PASSWORD"']);
  if (inbound && !innfeedObstacle(peer, own)) {
    files.newsfeeds = [
      '# Leave out the next line if an innfeed! entry is in force already.',
      'innfeed!:!*:Tc,Wnm*:innfeed',
      `${site}:${wildmatOf(inbound.groups ?? 'all,!control,!junk,!local')}:Tm:innfeed!`,
    ].join('\n');
    files['innfeed.conf'] = block([
      `ip-name: "${host}"`,
      `port-number: ${port}`,
      inbound.hasPassword && `username: ${JSON.stringify(inbound.username ?? peer.site)}`,
      inbound.hasPassword && 'password: "PASSWORD"',
    ]);
  }
  const reloads = ['incoming.conf', 'newsfeeds']
    .filter((name) => files[name])
    .map((name) => `ctlinnd reload ${name} 'new peer'`);
  if (reloads.length > 0) files['Then, as user news'] = ['ctlinnd checkfile', ...reloads].join(' &&\n');
  return files;
}
