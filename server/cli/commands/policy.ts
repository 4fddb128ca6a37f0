import { Argument, type Command } from 'commander';
import { parseWhole } from '../../config/settings.js';
import type { Reported } from '../../schema/changes.js';
import { policyFiles } from '../../schema/names.js';
import type { PolicyFile, PolicyTest, Review, Sample } from '../../schema/policy.js';
import { bounded, readFileOrInput } from '../arguments.js';
import type { Call } from '../client.js';
import { confirmLosses, consequencesOf, YES } from '../confirm.js';
import { askSite, type ConnectionOptions, withSite } from '../connect.js';
import { Exit } from '../exit.js';
import { counted, number, say, show, table, write } from '../output.js';
import { summaryOf } from './expire.js';

async function get(file: PolicyFile, options: ConnectionOptions & { revision?: number }): Promise<void> {
  const path = `/policy/${file}${options.revision === undefined ? '' : `/revisions/${options.revision}`}`;
  const text = await withSite(options, 'refuse', (client) => client.bytes(path));
  await (options.json ? show(true, { file, text: text.toString() }, () => []) : write(text));
}

function sampled(verb: string, sample: Sample | undefined): string[] {
  if (!sample?.count) return [];
  const names = sample.names.slice(0, 3).join(', ');
  return [`${verb} ${counted(sample.count, 'group')} (${names}${sample.count > 3 ? ', ...' : ''})`];
}

function effectInWords(effect: Review['effect']): string[] {
  const { sites = [], articlesTried = 0, added, removed, changed, described, expire } = effect;
  const ofLatest = (verb: string, count = 0): string[] =>
    count > 0 ? [`would have ${verb} ${number(count)} of the latest ${counted(articlesTried, 'article')}`] : [];
  return [
    ...sampled('this site now accepts', effect.newlyAccepted),
    ...sampled('this site now refuses', effect.newlyRefused),
    ...sites.map(({ site, change, gains, losses, articlesGained, articlesLost, termsChanged }) =>
      [
        `${site}: ${change}`,
        ...(termsChanged ? ['other distributions or flags'] : []),
        ...sampled('gains', gains),
        ...sampled('loses', losses),
        ...ofLatest('gained', articlesGained),
        ...ofLatest('lost', articlesLost),
      ].join('; '),
    ),
    ...sampled('adds', added),
    ...sampled('removes', removed),
    ...sampled('changes', changed),
    ...sampled('mails the posts of', effect.mailed),
    ...sampled('keeps for local moderators the posts of', effect.local),
    ...sampled('names no moderator for', effect.withoutModerator),
    ...(described === undefined ? [] : [`describes ${counted(described, 'group')}`]),
    ...(expire ? summaryOf(expire).map((line, i) => (i === 0 ? `a run now ${line}` : line)) : []),
  ].map((line) => `  ${line}`);
}

function outcomeOf(file: PolicyFile, review: Review): string {
  if (review.errors.length > 0) return `${file}: ${counted(review.errors.length, 'error')}; nothing was changed`;
  const warnings = review.warnings.length > 0 ? `, with ${counted(review.warnings.length, 'warning')}` : '';
  if (review.revision === undefined) return `${file}: sound${warnings}; nothing was changed`;
  return `${file}: saved as revision ${number(review.revision)}${warnings}`;
}

async function send(file: PolicyFile, path: string, options: ConnectionOptions, dryRun: boolean): Promise<void> {
  const body = await readFileOrInput(path);
  const review = await withSite(options, dryRun ? 'temporary' : 'create', async (client) => {
    const put = (call: Call) =>
      client.json<Review & Partial<Reported>>(`/policy/${file}`, { method: 'PUT', body, alsoAccept: 422, ...call });
    const tryIt = () => put({ query: { dryRun: true } });
    return dryRun ? tryIt() : put({ basedOn: await confirmLosses(options, tryIt) });
  });
  if (review.errors.length > 0) process.exitCode = Exit.failed;
  for (const [grade, list] of [
    ['warning', review.warnings],
    ['error', review.errors],
  ] as const) {
    for (const { line, column, message } of options.json ? [] : list) {
      say(`${path === '-' ? file : path}:${line}:${column}: ${grade}: ${message}`);
    }
  }
  await show(options.json, review, () => [
    outcomeOf(file, review),
    ...(review.errors.length > 0 ? [] : effectInWords(review.effect)),
    ...(review.change ? consequencesOf(review.change).map((line) => `  ${line}`) : []),
  ]);
}

async function test(path: string, options: ConnectionOptions): Promise<void> {
  const body = { input: new TextDecoder().decode(await readFileOrInput(path)) };
  const result = await askSite<PolicyTest>(options, 'refuse', '/policy/test', { method: 'POST', body });
  const { verdict, detail, filedIn, supplied, sites } = result;
  await show(options.json, result, () => [
    `${verdict}${detail && `; ${detail}`}`,
    ...(supplied.length > 0 ? [`headers that were made up: ${supplied.join(', ')}`] : []),
    ...(filedIn.length > 0 ? [`it would be filed in ${filedIn.join(', ')}`] : []),
    ...table(sites.map(({ site, queued, reason }) => [site, queued ? 'queued' : 'not queued', reason])),
  ]);
}

export function addPolicy(program: Command): void {
  const policy = program.command('policy').description(`read, check or save ${policyFiles.join(', ')}`);
  const verb = (name: string, description: string): Command =>
    policy
      .command(name)
      .description(description)
      .addArgument(new Argument('<which>', 'the policy file').choices(policyFiles));
  verb('get', 'print a policy file')
    .option('--revision <number>', 'an earlier one', bounded(parseWhole, 0, 2 ** 32))
    .action(get);
  policy
    .command('test')
    .description('say what would become of an article, and which neighbours would get it; store nothing')
    .argument('[file]', 'an article, or names of groups; standard input without one', '-')
    .action(test);
  for (const [name, description] of [
    ['check', 'report errors, warnings and the effect, and change nothing'],
    ['set', 'save a policy file and put it in force'],
  ] as const) {
    const command = verb(name, description);
    if (name === 'set') command.option(...YES);
    command
      .argument('[file]', 'standard input without one', '-')
      .action((file: PolicyFile, path: string, options: ConnectionOptions) =>
        send(file, path, options, name === 'check'),
      );
  }
}
