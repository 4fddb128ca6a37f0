// Work that leaving the page or signing out would lose.
const checks = new Set<() => boolean>();

/** Returns a function that ends the guard. */
export function guardUnsaved(check: () => boolean): () => void {
  checks.add(check);
  return () => checks.delete(check);
}

export function hasUnsaved(): boolean {
  return [...checks].some((check) => check());
}

/** Loads the console afresh without asking. Nothing that was in memory is left. */
export function discardAndReload(): void {
  checks.clear();
  location.reload();
}

addEventListener('beforeunload', (event) => {
  if (hasUnsaved()) event.preventDefault();
});
