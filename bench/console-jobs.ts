// How soon each page of the console is ready on a large site, from a browser with nothing cached.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { BrowserContext } from 'playwright-core';
import { openDatabase } from '../server/state/database.js';
import { Rollups } from '../server/state/rollups.js';
import { Runs } from '../server/state/runs.js';
import { launchChromium } from './chromium.js';
import { hierarchies } from './likeness.js';
import { upload, withTidings } from './relay-jobs.js';
import type { Results } from './results.js';
import { activeOf, tinyLoad, type Workload } from './workload.js';

const [GROUPS, RUNS, PIECE] = [120_000, 100_000, 100_000];
const USER = { name: 'bench', password: crypto.randomUUID() };

/** Each page's address, and an element that is there only once its data has been drawn. */
function pagesOf(group: string): Record<string, [address: string, ready: string]> {
  return {
    Overview: ['overview', 'canvas'],
    Batches: ['batches', 'tbody tr'],
    sys: ['policy/sys', 'tbody tr'],
    active: ['policy/active', 'tbody tr'],
    'active, searched': ['policy/active?search=part1199', 'tbody tr'],
    'active, last page': [`policy/active?offset=${GROUPS - 50}`, 'tbody tr'],
    'active as text': ['policy/active/text', '.editor'],
    'Revisions of active': ['policy/active/revisions', '.diff'],
    Map: ['policy/map', '.share'],
    Feeds: ['feeds', 'tbody tr'],
    Groups: ['articles', 'tbody tr'],
    'A group': [`articles/group/${group}`, 'tbody tr'],
    'An article': ['articles/id/5@tiny.example', 'pre'],
    Expire: ['expire', 'tbody tr'],
    'Timings over a month': ['timings?range=month', 'canvas'],
    Runs: ['timings/runs?compare=5,50000', '.sheet'],
    Settings: ['settings', 'tbody tr'],
  };
}

// Made up, since a month of them cannot be waited for.
function seedRuns(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const database = openDatabase(join(folder, 'state.db'));
  const [runs, rollups] = [new Runs(database), new Rollups(database)];
  const timing = { real: 0.004, user: 0.001, sys: 0.001, estimated: false, stages: { parse: 0.001, sync: 0.002 } };
  database.transaction(() => {
    for (let id = 1; id <= RUNS; id++) {
      const started = new Date(Date.now() - ((RUNS - id) * 30 * 86_400_000) / RUNS).toISOString();
      const kind = id % 3333 === 0 ? 'expire' : id % 2 ? 'ingest' : 'batch';
      const run = {
        id,
        kind,
        label: 'seeded',
        source: 'bench',
        started,
        articles: 171,
        bytes: 297_054,
        counts: { accepted: 171 },
        timing,
      } as const;
      runs.add(run);
      rollups.add(run);
    }
  })();
  rollups.flush();
  database.close();
}

async function visit(
  context: BrowserContext,
  url: string,
  ready: string,
): Promise<{ ms: number; scriptBytes: number }> {
  try {
    const page = await context.newPage();
    await page.goto(url, { waitUntil: 'commit' });
    // Timed by the page's own clock, since Playwright's waits look only every half second.
    const ms = await page.evaluate<number>(`new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error('${ready} never came')), 20000);
      const drawn = () => document.querySelector('main ${ready}') && !document.querySelector('.loading');
      const look = () => requestAnimationFrame(drawn() ? () => resolve(performance.now()) : look);
      look();
    })`);
    const sum =
      "performance.getEntriesByType('resource').filter((one) => one.name.endsWith('.js')).reduce((sum, one) => sum + one.encodedBodySize, 0)";
    return { ms, scriptBytes: await page.evaluate<number>(sum) };
  } finally {
    await context.close();
  }
}

export function consoleRounds(
  folder: string,
  workload: Workload,
  plan: { entries: number; rounds: number },
  results: Results,
): Promise<void> {
  seedRuns(folder);
  return withTidings(folder, workload, [], async (server) => {
    const more = Array.from(
      { length: GROUPS - workload.groups.length },
      (_, i) => `${hierarchies[i % 7]}.topic${i % 3001}.part${i} 0 1 y\n`,
    );
    await server.call('PUT', '/policy/active', activeOf(workload) + more.join(''));
    for (let first = 0; first < plan.entries; first += PIECE)
      await upload(server, tinyLoad(workload, first, Math.min(PIECE, plan.entries - first)));
    await server.call('PUT', `/users/${USER.name}`, JSON.stringify(USER));
    await server.call('POST', '/checkpoint');
    const browser = await launchChromium();
    try {
      const signedIn = await browser.newContext();
      await signedIn.request.post(`${server.url}/api/v1/session`, { data: USER });
      const state = await signedIn.storageState();
      for (let round = 0; round < plan.rounds; round++) {
        for (const [name, [address, ready]] of Object.entries(pagesOf(workload.groups[0] ?? ''))) {
          const { ms, scriptBytes } = await visit(
            await browser.newContext({ storageState: state }),
            `${server.url}/#/${address}`,
            ready,
          );
          results.note(`Console: ${name} ready, ms`, ms);
          if (name === 'Overview') results.note('Console: compressed script of the first page, kB', scriptBytes / 1000);
        }
      }
    } finally {
      await browser.close();
    }
  });
}
