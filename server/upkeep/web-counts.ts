/** What the public pages have done since the start, for the metrics. */
export class WebCounts {
  /** By the kind of page and then the status. */
  readonly answers = new Map<string, Map<number, number>>();
  readonly refused = { pages: 0, searches: 0, 'at-once': 0, busy: 0 };
  seconds = 0;

  countAnswer(page: string, status: number): void {
    const statuses = this.answers.get(page) ?? new Map<number, number>();
    this.answers.set(page, statuses.set(status, (statuses.get(status) ?? 0) + 1));
  }
}
