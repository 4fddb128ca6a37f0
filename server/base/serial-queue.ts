/** Runs pieces of work one after another, in the order asked. */
export class SerialQueue {
  private last: Promise<unknown> = Promise.resolve();
  private waiting = 0;

  /** With the piece that is under way. */
  get length(): number {
    return this.waiting;
  }

  get busy(): boolean {
    return this.waiting > 0;
  }

  run<T>(work: () => Promise<T>): Promise<T> {
    this.waiting++;
    const result = this.last.then(work).finally(() => this.waiting--);
    this.last = result.catch(() => {});
    return result;
  }

  /** Resolves once all the work asked for so far has ended. */
  idle(): Promise<void> {
    return this.run(async () => {});
  }
}
