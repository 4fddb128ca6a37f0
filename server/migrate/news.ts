// The news of an INN site. It is moved once the configuration is in force.
import type { Job, MigrationParts } from './job.js';

export async function moveNews(_parts: MigrationParts, { conf, report }: Job): Promise<void> {
  report.leftOut({ file: conf.path('patharticles') }, 'the articles', 'bring them in with "tidings import"');
}
