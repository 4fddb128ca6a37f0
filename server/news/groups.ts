// Reads the group list, and lists of groups from elsewhere.
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { causeOf } from '../base/causes.js';
import { Failure } from '../base/failure.js';
import { limitBytes } from '../base/limit-bytes.js';
import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import { formats, requirePatterns } from '../core/formats.js';
import { EVERY_GROUP, type Grant } from '../core/grant.js';
import type { CoreGroupPage } from '../core/values.js';
import type { Group, GroupChoice, GroupPage, Heading } from '../schema/groups.js';
import { HIGHEST_NUMBER } from './articles.js';
import { inOwnCharsets } from './headings.js';
import type { Policy } from './policy.js';

function withMarks({ total, groups }: CoreGroupPage): GroupPage {
  return { total, groups: groups.map((group) => ({ ...group, low: BigInt(group.low), high: BigInt(group.high) })) };
}

function noSuchGroup(name: string): Failure {
  return new Failure('NOT_FOUND', `active has no group named ${name}`);
}

export class Groups {
  constructor(
    private readonly core: Core,
    private readonly policy: Policy,
    private readonly settings: Settings,
  ) {}

  async find(name: string, grant: Grant = EVERY_GROUP): Promise<Group> {
    const [group] = withMarks(await this.core.ask('group', name, await this.descriptions(), grant)).groups;
    if (!group) throw noSuchGroup(name);
    return group;
  }

  async list(choice: GroupChoice, offset: number, limit: number, grant: Grant = EVERY_GROUP): Promise<GroupPage> {
    await requirePatterns(choice.patterns, 'patterns');
    return withMarks(await this.core.ask('groups', choice, offset, limit, await this.descriptions(), grant));
  }

  async headings(name: string, before: bigint | undefined, limit: number, grant: Grant): Promise<Heading[]> {
    const below = before === undefined || before > HIGHEST_NUMBER ? HIGHEST_NUMBER : before;
    const found = await this.core.ask('overviews', name, below, limit, grant);
    if (!found) throw noSuchGroup(name);
    const articles = await inOwnCharsets(this.core, found.articles);
    return articles.map((article) => ({ ...article, date: new Date(article.date).toISOString() }));
  }

  /** The lines of someone's active or newsgroups file, perhaps gzipped, whose groups match. */
  async filter(list: Buffer | Readable, patterns: string): Promise<Buffer> {
    const bytes = Buffer.isBuffer(list) ? list : await this.gather(list);
    await requirePatterns(patterns, 'patterns');
    if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return formats.filterGroups(bytes, patterns);
    const expanded = await promisify(gunzip)(bytes, { maxOutputLength: this.settings.maxPolicyBytes }).catch(
      (error) => {
        throw error.code === 'ERR_BUFFER_TOO_LARGE'
          ? this.tooLong()
          : new Failure('BAD_REQUEST', `the gzipped list cannot be read: ${causeOf(error)}`);
      },
    );
    return formats.filterGroups(expanded, patterns);
  }

  private gather(stream: Readable): Promise<Buffer> {
    return buffer(limitBytes(stream, this.settings.maxPolicyBytes, this.tooLong())).catch((error: Error) => {
      throw error instanceof Failure ? error : new Failure('TRY_LATER', `the download broke off: ${causeOf(error)}`);
    });
  }

  private tooLong(): Failure {
    return new Failure(
      'BAD_REQUEST',
      `the list passes the limit of ${this.settings.maxPolicyBytes} bytes (max-policy-bytes)`,
    );
  }

  private async descriptions(): Promise<Buffer> {
    return (await this.policy.read('newsgroups')).text;
  }
}
