// A group's threads, of all time or of one month. While search is off, it lists the articles as they arrived.
import type { VNode } from 'preact';
import { Failure } from '../../base/failure.js';
import { counted } from '../../base/plain-text.js';
import type { MonthCount } from '../../schema/search.js';
import { EXTENTS } from '../public-articles.js';
import { withoutControls } from '../visible-text.js';
import type { Sources, Visit } from '../visit.js';
import { dayOf, IndexingNote, monthName, Page, Pager, Time, Trail } from './layout.js';

const ON_A_PAGE = 50;
const MONTH_NAMES = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
/** A calendar of more years is folded. */
const FEW_YEARS = 3;

interface Listing {
  rows: { href: string; subject: string; from: string; date: string; count?: number; last?: string }[];
  next?: string | null;
  months: MonthCount[];
}

async function listingOf(sources: Sources, visit: Visit, name: string, month?: string): Promise<Listing> {
  const { articles, threads, cursors } = sources;
  const { grant, links } = visit;
  const after = cursors.open(visit.asked('after'));
  if (!visit.hasSearch) {
    const { ids, next } = await articles.latestIds(name, after, ON_A_PAGE, grant);
    const headings = await articles.read(ids, grant, EXTENTS.heading);
    return { rows: headings.map((one) => ({ ...one, href: links.article(one.id) })), next, months: [] };
  }
  const page = await threads.ofGroup(name, { month, after, limit: ON_A_PAGE }, grant);
  const hrefOf = (id: string, count: number) => (count > 1 ? links.thread(id, { page: 1 }) : links.article(id));
  const rows = page.threads.map((one) => ({ ...one, href: hrefOf(one.id, one.count) }));
  return { rows, next: page.next, months: await threads.monthsOf(name, grant) };
}

function Calendar(props: { months: MonthCount[]; current?: string; hrefOf(month: string): string }) {
  const counts = new Map(props.months.map(({ month, articles }) => [month, articles]));
  const years = [...new Set(props.months.map(({ month }) => month.slice(0, 4)))];
  const cell = (year: string, name: string, at: number) => {
    const month = `${year}-${`${at + 1}`.padStart(2, '0')}`;
    const count = counts.get(month);
    if (!count) return <span>{name}</span>;
    return (
      <a
        href={props.hrefOf(month)}
        title={`${name} ${year}: ${counted(count, 'article')}`}
        aria-current={month === props.current ? 'page' : undefined}
      >
        {name}
      </a>
    );
  };
  return (
    <details class="panel" open={years.length <= FEW_YEARS}>
      <summary>Browse by month</summary>
      {years.map((year) => (
        <div class="year">
          <b>{year}</b>
          {MONTH_NAMES.map((name, at) => cell(year, name, at))}
        </div>
      ))}
    </details>
  );
}

export async function groupPage(sources: Sources, visit: Visit, name: string): Promise<VNode> {
  const { links, text } = visit;
  const { description, count } = await sources.directory.find(name, visit.grant);
  const month = (visit.hasSearch && visit.asked('month')) || undefined;
  if (month && !/^\d{4}-(0[1-9]|1[0-2])$/.test(month))
    throw new Failure('BAD_REQUEST', 'a month is written as 1993-04');
  const { rows, next, months } = await listingOf(sources, visit, name, month);
  const after = sources.cursors.seal(next);
  const toMonth = (one?: MonthCount): [string, string] | undefined =>
    one && [monthName(one.month), links.group(name, { month: one.month })];
  const [later, earlier] = month
    ? [months.findLast((one) => one.month > month), months.find((one) => one.month < month)]
    : [];
  return (
    <Page visit={visit} title={month ? `${name}, ${monthName(month)}` : name} group={name}>
      <Trail visit={visit} name={name} whole={Boolean(month)} />
      <h1>{withoutControls(name)}</h1>
      <p class="facts">
        {description && <bdi>{text.line(description)}</bdi>}
        <span>{counted(count, 'article')}</span>
        <a href={links.atom(name)}>Atom feed</a>
      </p>
      <IndexingNote behind={(await sources.searchIndex.state())?.behind} />
      {months.length > 0 && (
        <Calendar months={months} current={month} hrefOf={(one) => links.group(name, { month: one })} />
      )}
      <h2>{month ? `Threads of ${monthName(month)}` : visit.hasSearch ? 'Threads' : 'Articles'}</h2>
      {rows.length === 0 ? (
        <p class="empty">{month ? 'Nothing here is from that month.' : 'There are no articles here.'}</p>
      ) : (
        <ul class="rows">
          {rows.map(({ href, subject, from, date, count = 1, last = date }) => (
            <li>
              <a class="title" href={href} dir="auto">
                {text.subject(subject)}
              </a>
              {count > 1 && <span class="count">{counted(count, 'article')}</span>}
              <p class="facts">
                <bdi>{text.name(from)}</bdi>
                <span>
                  <Time date={date} />
                  {dayOf(last) !== dayOf(date) && ` to ${dayOf(last)}`}
                </span>
              </p>
            </li>
          ))}
        </ul>
      )}
      <Pager
        back={visit.asked('after') ? ['Newest', links.group(name, { month })] : toMonth(later)}
        on={after ? ['Older', links.group(name, { month, after })] : toMonth(earlier)}
      />
    </Page>
  );
}
