// What the NNTP server tells the metrics about its callers.
export class NntpCounts {
  open = 0;
  /** Connections that were turned away, by the limit that they met. */
  readonly refused = { site: 0, address: 0, neighbour: 0 };
}
