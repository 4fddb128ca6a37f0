// The addresses that a neighbour may call from. Names are looked up in the background, never while it waits.
import { lookup } from 'node:dns/promises';
import { BlockList, isIP } from 'node:net';
import { Failure } from '../base/failure.js';

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

export class AllowedAddresses {
  private readonly fixed = new BlockList();
  private readonly named = new Map<string, BlockList>();

  constructor(items: string[]) {
    for (const item of items) {
      const [, address = '', bits] = /^([^/]*)(?:\/(\d{1,3}))?$/.exec(item) ?? [];
      const most = isIP(address) === 6 ? 128 : 32;
      if (isIP(address) && Number(bits ?? 0) <= most)
        this.fixed.addSubnet(address, Number(bits ?? most), familyOf(address));
      else if (/^([\w-]+\.)*[\w-]*[a-z][\w-]*\.?$/i.test(item)) this.named.set(item, new BlockList());
      else throw new Failure('BAD_REQUEST', `"${item}" is no address, range such as 192.0.2.0/24, or host name`);
    }
  }

  /** Returns the names that could not be looked up. They keep the addresses that they last had. */
  async refresh(): Promise<string[]> {
    const failed: string[] = [];
    for (const name of this.named.keys()) {
      try {
        const list = new BlockList();
        for (const { address } of await lookup(name, { all: true })) list.addAddress(address, familyOf(address));
        this.named.set(name, list);
      } catch {
        failed.push(name);
      }
    }
    return failed;
  }

  has(address: string): boolean {
    return [this.fixed, ...this.named.values()].some((list) => list.check(address, familyOf(address)));
  }
}
