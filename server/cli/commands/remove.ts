import type { Command } from 'commander';
import type { RemovalReport, RemovalRequest } from '../../schema/removals.js';
import type { Client } from '../client.js';
import { mayAsk, requireAgreement } from '../confirm.js';
import { type ConnectionOptions, withSite } from '../connect.js';
import { UsageError } from '../exit.js';
import { counted, number, show, table } from '../output.js';

type Options = ConnectionOptions & RemovalRequest & { forget?: boolean; dryRun?: boolean };

const [GROUPS_SHOWN, EXAMPLES_SHOWN] = [15, 10];

async function removeOne(id: string, options: Options): Promise<void> {
  const forget = options.forget === true;
  await withSite(options, 'refuse', (client) =>
    client.bytes(`/articles/${encodeURIComponent(id)}`, { method: 'DELETE', query: { forget } }),
  );
  await show(options.json, { removed: id, forgotten: forget }, () => [
    `removed ${id}${forget ? ' and forgot its ID' : ''}; the next expire erases its bytes`,
  ]);
}

async function previewInWords({
  articles,
  stored,
  queued,
  groups,
  groupCount,
  examples,
}: RemovalReport): Promise<string[]> {
  const { decodeWords } = await import('../../base/mime.js'); // other commands start sooner without it
  if (articles === 0) return ['no stored article fits'];
  const byGroup = groups.slice(0, GROUPS_SHOWN).map((group) => [group.name, number(group.articles)]);
  const step = Math.ceil(examples.length / EXAMPLES_SHOWN);
  const shown = examples
    .filter((_, i) => i % step === 0)
    .map(({ id, from, subject }) => [id, ...[from, subject].map((text) => decodeWords(text).slice(0, 50))]);
  return [
    ...table([['group', 'articles'], ...byGroup], [1]),
    ...(groupCount > byGroup.length ? [`and ${counted(groupCount - byGroup.length, 'more group')}`] : []),
    '',
    ...table([['for example', 'from', 'subject'], ...shown]),
    '',
    `this removes ${number(articles)} of ${counted(stored, 'article')}${queued > 0 ? `, ${number(queued)} of them still queued for a feed` : ''}`,
  ];
}

async function removeMany(client: Client, request: RemovalRequest, options: Options): Promise<void> {
  const send = (dryRun: boolean, preview?: string): Promise<RemovalReport> =>
    client.json('/removals', { method: 'POST', query: { dryRun }, body: { ...request, preview } });
  let { preview } = request;
  if (options.dryRun || !preview) {
    const report = await send(true);
    const lines = await previewInWords(report);
    const lacksForce = report.needsForce && !request.force;
    if (options.dryRun || report.articles === 0 || lacksForce || !(options.yes || mayAsk())) {
      const flags = `--preview ${report.preview}${lacksForce ? ' --force' : ''}`;
      const next = report.articles > 0 ? [`nothing was removed; to remove just these, run it with ${flags}`] : [];
      await show(options.json, report, () => [...lines, ...next]);
      if (options.dryRun || report.articles === 0) return;
      throw new UsageError(
        lacksForce
          ? "that is most of the site's articles, so it needs --force"
          : 'there is no terminal to ask on, so it needs --yes or --preview',
      );
    }
    if (!options.yes) await requireAgreement(lines);
    preview = report.preview;
  }
  const done = await send(false, preview);
  await show(options.json, done, () => [
    `removed ${counted(done.articles, 'article')}; the next expire erases their bytes`,
  ]);
}

function remove(id: string | undefined, options: Options): Promise<void> {
  const { poster, path, filter, groups, since, until, preview, force, dryRun } = options;
  const request = { poster, path, filter, groups, since, until, preview, force };
  if (id !== undefined) {
    if (Object.values({ ...request, dryRun }).every((value) => value === undefined)) return removeOne(id, options);
    throw new UsageError('a Message-ID goes with no option but --forget; the others are for removing many articles');
  }
  if ((poster ?? path ?? filter) === undefined)
    throw new UsageError('give a Message-ID, or --poster, --path or --filter');
  if (options.forget) throw new UsageError('--forget is only for one article');
  return withSite(options, 'refuse', (client) => removeMany(client, request, options));
}

export function addRemove(program: Command): void {
  program
    .command('remove')
    .description('take an article out of its groups and feeds now, or many after a preview')
    .argument('[id]', 'a Message-ID')
    .option('--forget', 'forget that ID too, so that it can be accepted again')
    .option('--poster <pattern>', 'all whose From, its address or whose posting account fits, with * and ?')
    .option('--path <patterns>', 'all with such an entry in Path')
    .option('--filter <name>', 'all that this filter hits')
    .option('--groups <patterns>', 'only those that name one of these groups')
    .option('--since <date>', 'only those that arrived from then on, in ISO 8601; UTC unless it names a zone')
    .option('--until <date>', 'only those that arrived before then')
    .option('-n, --dry-run', 'show the preview, and remove nothing')
    .option('--preview <code>', 'remove what that dry run showed, without asking')
    .option('-y, --yes', 'do not ask')
    .option('--force', "allow it to take most of the site's articles")
    .action(remove);
}
