// Answers a request under /read/. This folder is loaded when the first one comes from an address that a rule lets in.
import { isUtf8 } from 'node:buffer';
import { failureCodeOf } from '../base/failure.js';
import type { Settings } from '../config/settings.js';
import type { Core } from '../core/core.js';
import type { Grant } from '../core/grant.js';
import type { Groups } from '../news/groups.js';
import type { SearchIndex } from '../search/search-index.js';
import { ShownArticles } from '../search/shown-articles.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import type { WebCounts } from '../upkeep/web-counts.js';
import { atomFeed } from './atom.js';
import { Cursors } from './cursors.js';
import { GroupDirectory } from './group-directory.js';
import { articlePage } from './pages/article.js';
import { directoryPage } from './pages/directory.js';
import { errorPage } from './pages/error.js';
import { groupPage } from './pages/group.js';
import { documentOf, PAGE_POLICY } from './pages/layout.js';
import { isSearch, searchPage } from './pages/search.js';
import { threadPage } from './pages/thread.js';
import { PublicArticles } from './public-articles.js';
import { rawForStrangers } from './raw-article.js';
import { type LimitSettings, OverLimit, RequestLimits } from './request-limits.js';
import { Links, type Target, targetOf } from './urls.js';
import { VisibleText, withoutControls } from './visible-text.js';
import type { Sources, Visit } from './visit.js';

export interface PublicParts extends Pick<Sources, 'threads' | 'search'> {
  settings: LimitSettings & Pick<Settings, 'site' | 'maskAddresses'>;
  core: Pick<Core, 'ask'>;
  groups: Groups;
  searchIndex: SearchIndex;
  stored: KeyValueStore;
  webCounts: WebCounts;
}

export interface PageRequest {
  /** What follows /read/, as it was sent. */
  url: string;
  address: string;
  /** The groups that are open to that address just now. It is asked again when the request has its turn. */
  grant(): Grant;
  closed: Promise<void>;
  report(error: unknown): void;
}

export interface Answer {
  status: number;
  headers: Record<string, string>;
  body: string | Buffer;
}

const SANDBOX = "default-src 'none'; sandbox";
const STATUSES: Record<string, number> = { BAD_REQUEST: 400, FORBIDDEN: 403, NOT_FOUND: 404, GONE: 404 };
const LONGEST_VALUE = 500;

function answerOf(body: string | Buffer, type: string, policy: string, status = 200): Answer {
  return { status, body, headers: { 'content-type': type, 'content-security-policy': policy } };
}

const html = (page: Parameters<typeof documentOf>[0], status = 200): Answer =>
  answerOf(documentOf(page), 'text/html; charset=utf-8', PAGE_POLICY, status);

export class PublicPages {
  private readonly sources: Sources;
  private readonly limits: RequestLimits;

  constructor(private readonly parts: PublicParts) {
    const { core, groups, searchIndex, threads, search, stored } = parts;
    const directory = new GroupDirectory(groups);
    const articles = new PublicArticles(core, new ShownArticles(core, searchIndex));
    this.sources = { directory, articles, cursors: new Cursors(stored), threads, search, searchIndex };
    this.limits = new RequestLimits(parts.settings, parts.webCounts);
  }

  async answer(request: PageRequest): Promise<Answer> {
    const [, path = '', query = ''] = /^([^?]*)\??(.*)$/s.exec(request.url) ?? [];
    const target = targetOf(path);
    const visit = (): Visit => this.visitOf(path, new URLSearchParams(query), request.grant());
    const searches = target.page === 'search' && isSearch(visit());
    const answer = await this.limits
      .run(request.address, searches, request.closed, () => this.make(target, visit()))
      .catch((error) => this.refusal(error, visit(), request));
    this.parts.webCounts.countAnswer(target.page, answer.status);
    return answer;
  }

  private visitOf(path: string, query: URLSearchParams, grant: Grant): Visit {
    const { settings, searchIndex } = this.parts;
    return {
      site: settings.site,
      grant,
      hasSearch: searchIndex.isOn,
      links: new Links(path),
      text: new VisibleText(settings.maskAddresses === 'on'),
      asked: (name) => withoutControls(query.get(name)?.slice(0, LONGEST_VALUE) ?? '').trim(),
    };
  }

  private async make(target: Target, visit: Visit): Promise<Answer> {
    const { sources } = this;
    switch (target.page) {
      case 'directory':
        return html(await directoryPage(sources, visit));
      case 'group':
        return html(await groupPage(sources, visit, target.group));
      case 'article':
        return html(await articlePage(sources, visit, target.id));
      case 'thread':
        return html(await (visit.hasSearch ? threadPage : articlePage)(sources, visit, target.id));
      case 'search': {
        const { page, status } = await searchPage(sources, visit);
        return html(page, status);
      }
      case 'atom':
        return answerOf(await atomFeed(sources, visit, target.group), 'application/atom+xml; charset=utf-8', SANDBOX);
      case 'raw':
        return this.raw(target.id, visit);
      default:
        return html(errorPage(visit, 404), 404);
    }
  }

  private async raw(id: string, { grant, text }: Visit): Promise<Answer> {
    const bytes = rawForStrangers(await this.sources.articles.bytesOf(id, grant), grant, text.masks);
    const head = bytes.toString('latin1', 0, Math.max(bytes.indexOf('\n\n'), 0));
    const declared = /^content-type:.*(?:\n[ \t].*)?\bcharset="?(?!utf-?(?:7|16|32))([\w-]{1,40})/im.exec(head)?.[1];
    return answerOf(bytes, `text/plain; charset=${isUtf8(bytes) ? 'utf-8' : (declared ?? 'windows-1252')}`, SANDBOX);
  }

  private refusal(error: unknown, visit: Visit, request: PageRequest): Answer {
    const code = failureCodeOf(error) ?? '';
    const status = STATUSES[code];
    if (status) return html(errorPage(visit, status, (error as Error).message), status);
    // CONFLICT means that search was turned off while the page was being made.
    if (!(error instanceof OverLimit) && code !== 'TRY_LATER' && code !== 'CONFLICT') {
      request.report(error);
      return html(errorPage(visit, 500), 500);
    }
    const { limit, retrySeconds } = error instanceof OverLimit ? error : { limit: undefined, retrySeconds: 5 };
    if (limit) this.parts.webCounts.refused[limit]++;
    const later = limit && limit !== 'busy' ? 429 : 503;
    const answer = html(errorPage(visit, later, `${retrySeconds}`), later);
    return { ...answer, headers: { ...answer.headers, 'retry-after': `${retrySeconds}` } };
  }
}
