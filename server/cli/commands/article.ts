import type { Command } from 'commander';
import type { Refusal, SiteTrace, Trace } from '../../schema/articles.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { show, showText, size, table } from '../output.js';

function pathOf(id: string): string {
  const link = /^([^<>@]+):(\d+)$/.exec(id);
  return link ? `/groups/${encodeURIComponent(link[1] ?? '')}/${link[2]}` : `/articles/${encodeURIComponent(id)}`;
}

async function article(id: string, options: ConnectionOptions): Promise<void> {
  const bytes = await withSite(options, 'refuse', (client) => client.bytes(pathOf(id)));
  await showText(options.json, { id }, bytes);
}

function timeAndSource({ time, source, run }: Trace | Refusal): string {
  return source === undefined ? time : `${time}, from ${source}${run === undefined ? '' : ` in run ${run}`}`;
}

function siteRow({ site, delivery, outcome, explanation, reason, line, revision, reply }: SiteTrace): string[] {
  const notes = [
    reason && `${reason} (sys revision ${revision}, line ${line})`,
    explanation !== reason && explanation,
    reply && `at ${reply.time} it replied: ${reply.text}`,
  ];
  const word = outcome === 'refused' || outcome === 'declined' ? outcome : delivery.replace('-', ' ');
  return [' ', site, word, notes.filter(Boolean).join('; ')];
}

function inWords(trace: Trace): string[] {
  const lines = [`${trace.id}: ${trace.verdict}${trace.detail ? `; ${trace.detail}` : ''}`];
  const accepted = trace.verdict === 'accepted';
  lines.push(`  ${accepted ? 'arrived' : trace.moderation ? 'posted ' : 'offered'}   ${timeAndSource(trace)}`);
  if (trace.path) lines.push(`  path      ${trace.path.replace(/\s+/g, ' ')}`);
  if (trace.sysRevision !== undefined) {
    lines.push(`  policy    sys revision ${trace.sysRevision}, active revision ${trace.activeRevision}`);
  }
  if (accepted) {
    lines.push(`  filed as  ${trace.links.join(' ')} (${size(trace.bytes ?? 0)})`);
    lines.push(
      `  feeds${trace.sites.length === 0 ? '     none' : ''}`,
      ...table(trace.sites.map(siteRow)).map((row) => ` ${row}`),
    );
  }
  for (const refusal of accepted || trace.moderation ? trace.refusals : trace.refusals.slice(0, -1)) {
    lines.push(
      `  also      ${timeAndSource(refusal)}: ${refusal.verdict}${refusal.detail ? `; ${refusal.detail}` : ''}`,
    );
  }
  return lines;
}

async function trace(id: string, options: ConnectionOptions): Promise<void> {
  const found = await askSite<Trace>(options, 'refuse', `/articles/${encodeURIComponent(id)}/trace`);
  await show(options.json, found, () => inWords(found));
}

export function addArticleCommands(program: Command): void {
  program
    .command('article')
    .description('print an article as it is stored')
    .argument('<id>', 'a Message-ID, or group:number')
    .action(article);
  program
    .command('trace')
    .description('say what became of an article, and why')
    .argument('<id>', 'a Message-ID')
    .action(trace);
}
