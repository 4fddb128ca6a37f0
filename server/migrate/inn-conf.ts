// inn.conf: its values, and the folders in which INN keeps everything else.
import { dirname, join, resolve } from 'node:path';
import { booleanOf, type Parameter, readBlocks, wholeNumberOf } from './blocks.js';
import { type Place, unreadable } from './files.js';

/** Where each folder is if inn.conf does not say: beneath which other, and by what name. */
const FOLDERS = {
  pathbin: ['pathnews', 'bin'],
  pathdb: ['pathnews', 'db'],
  pathetc: ['pathnews', 'etc'],
  pathlog: ['pathnews', 'log'],
  pathrun: ['pathnews', 'run'],
  pathspool: ['pathnews', 'spool'],
  pathcontrol: ['pathbin', 'control'],
  pathfilter: ['pathbin', 'filter'],
  patharchive: ['pathspool', 'archive'],
  patharticles: ['pathspool', 'articles'],
  pathincoming: ['pathspool', 'incoming'],
  pathoutgoing: ['pathspool', 'outgoing'],
  pathoverview: ['pathspool', 'overview'],
} as const;

export type Folder = keyof typeof FOLDERS | 'pathnews';

export class InnConf {
  /** In the order of the file. Of two with one name, the first counts. */
  readonly parameters: Parameter[];

  constructor(readonly file: string) {
    const whole = readBlocks(file);
    if (!whole) throw unreadable({ file }, 'there is no such file');
    this.parameters = whole.parameters;
    const [block] = whole.blocks;
    if (block) throw unreadable(block, 'inn.conf has no blocks; is this another file?');
    if (!this.find('pathnews')) throw unreadable({ file }, 'it does not set pathnews, so it is not an inn.conf');
  }

  find(name: string): Parameter | undefined {
    return this.parameters.find((parameter) => parameter.name === name);
  }

  /** The line that sets it, or else the file. */
  place(name: string): Place {
    return { file: this.file, line: this.find(name)?.line };
  }

  text(name: string): string | undefined {
    return this.find(name)?.value;
  }

  number(name: string, otherwise: number): number {
    const found = this.find(name);
    return found ? wholeNumberOf(found) : otherwise;
  }

  flag(name: string, otherwise: boolean): boolean {
    const found = this.find(name);
    return found ? booleanOf(found) : otherwise;
  }

  /** A folder, or a file in it: `path('pathdb', 'active')`. */
  path(folder: Folder, ...names: string[]): string {
    const given = this.text(folder);
    if (given !== undefined || folder === 'pathnews') return join(resolve(dirname(this.file), given ?? ''), ...names);
    const [parent, name] = FOLDERS[folder];
    return this.path(parent, name, ...names);
  }
}
