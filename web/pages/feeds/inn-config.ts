// What a neighbour that runs INN adds to its own files.
import type { Peer } from '../../../server/schema/peers';

export interface OwnAddress {
  site: string;
  host: string;
  port: string;
}

/** INN lets the last pattern that fits decide, so the more specific come later. A pattern covers all beneath it. */
export function wildmatOf(patterns: string): string {
  const words = (pattern: string): string[] => pattern.replace(/^[!@]/, '').split('.');
  const weight = (pattern: string): number =>
    words(pattern).reduce((sum, word) => sum + (word === 'all' ? 0.999 : 1), /^[!@]/.test(pattern) ? 1e-6 : 0);
  return patterns
    .split(/[\s,]+/)
    .filter(Boolean)
    .sort((a, b) => weight(a) - weight(b))
    .flatMap((pattern) => {
      const glob = pattern.replace(/(?<=^[!@]?|\.)all(?=\.|$)/g, '*');
      return glob.endsWith('*') ? [glob] : [glob, `${glob}.*`];
    })
    .join(',');
}

export function innLines(
  { site: peer, inbound, outbound }: Peer,
  { site, host, port }: OwnAddress,
): Record<string, string> {
  const block = (lines: (string | false | undefined)[]): string =>
    `peer ${site} {\n${lines.map((line) => (line ? `    ${line}\n` : '')).join('')}}`;
  const files: Record<string, string> = {};
  if (outbound?.url.startsWith('nntp'))
    files['incoming.conf'] = block([`hostname: "${host}"`, outbound.hasPassword && 'password: "PASSWORD"']);
  if (inbound) {
    files.newsfeeds = `${site}:${wildmatOf(inbound.groups ?? 'all,!control,!junk,!local')}:Tm:innfeed!`;
    files['innfeed.conf'] = block([
      `ip-name: ${host}`,
      `port-number: ${port}`,
      inbound.hasPassword && `username: ${inbound.username ?? peer}`,
      inbound.hasPassword && 'password: PASSWORD',
    ]);
  }
  return files;
}
