// The secrets from which INN made the Cancel-Locks of its posts. No report or record of a change shows them.
import { type Parameter, parametersIn, readBlocks } from './blocks.js';
import type { InnConf } from './inn-conf.js';
import type { Job, MigrationParts } from './job.js';

export interface CancelSecrets {
  parameters: Parameter[];
  /** Of readers.conf, those that say what a user's lock is made from. */
  identities: Parameter[];
}

export function readCancelSecrets(conf: InnConf): CancelSecrets {
  const parameters = parametersIn(readBlocks(conf.path('pathetc', 'inn-secrets.conf')));
  const readers = parameters.length > 0 ? parametersIn(readBlocks(conf.path('pathetc', 'readers.conf'))) : [];
  return { parameters, identities: readers.filter(({ name }) => ['default-domain', 'addcanlockuser'].includes(name)) };
}

/** A secret that INN has dropped since an earlier run is dropped here too. */
export function takeCancelSecrets({ stored }: MigrationParts, { report, dryRun }: Job, found: CancelSecrets): void {
  const { parameters, identities } = found;
  const valuesOf = (all: Parameter[], wanted: string): string[] => [
    ...new Set(all.flatMap(({ name, items }) => (name === wanted ? items : [])).filter(Boolean)),
  ];
  const [admin, user] = [valuesOf(parameters, 'canlockadmin'), valuesOf(parameters, 'canlockuser')];
  for (const parameter of parameters.filter(({ items }) => items.length > 0)) {
    const who = { canlockadmin: 'an admin', canlockuser: 'its poster' }[parameter.name];
    if (typeof who === 'string')
      report.carried(parameter, parameter.name, `${who} can cancel a post that was made on INN`);
    else report.leftOut(parameter, parameter.name, 'only the secrets of Cancel-Locks are used');
  }
  for (const one of identities.filter(
    ({ name, value }) => user.length > 0 && name === 'addcanlockuser' && value === 'ip',
  ))
    report.leftOut(one, 'locks made from an address', 'only an admin can cancel the posts that have them');
  if (!dryRun && parameters.length > 0)
    stored.set('innCancelSecrets', { admin, user, domains: valuesOf(identities, 'default-domain') });
}
