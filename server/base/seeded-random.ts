/** Seeded random numbers: a Weyl sequence through an integer mixer. */
export class SeededRandom {
  constructor(private state: number) {}

  fraction(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  /** The first items come up most often. */
  pick(items: readonly string[]): string {
    return items[Math.floor(items.length * this.fraction() ** 1.6)] ?? '';
  }
}
