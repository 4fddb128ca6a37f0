// What a page is made from.
import type { Grant } from '../core/grant.js';
import type { Search } from '../search/search.js';
import type { SearchIndex } from '../search/search-index.js';
import type { Threads } from '../search/threads.js';
import type { Cursors } from './cursors.js';
import type { GroupDirectory } from './group-directory.js';
import type { PublicArticles } from './public-articles.js';
import type { Links } from './urls.js';
import type { VisibleText } from './visible-text.js';

/** One request by a stranger. */
export interface Visit {
  site: string;
  grant: Grant;
  hasSearch: boolean;
  links: Links;
  text: VisibleText;
  /** A value of the URL's query, or an empty string. */
  asked(name: string): string;
}

export interface Sources {
  directory: GroupDirectory;
  articles: PublicArticles;
  cursors: Cursors;
  threads: Pick<Threads, 'ofGroup' | 'articlesOf' | 'monthsOf' | 'threadOf'>;
  search: Pick<Search, 'find'>;
  searchIndex: Pick<SearchIndex, 'state'>;
}
