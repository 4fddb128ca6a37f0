// A value that lives outside any component, and redraws those that use it when it changes.
import { useLayoutEffect, useState } from 'preact/hooks';

export class Watched<T> {
  private readonly watchers = new Set<() => void>();

  constructor(public value: T) {}

  set(value: T): void {
    this.value = value;
    for (const watcher of this.watchers) watcher();
  }

  watch(watcher: () => void): () => void {
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  }
}

export function useWatched<T>(watched: Watched<T>): T {
  const [, setChanges] = useState(0);
  useLayoutEffect(() => watched.watch(() => setChanges((count) => count + 1)), [watched]);
  return watched.value;
}
