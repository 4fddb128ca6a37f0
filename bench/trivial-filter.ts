// The filter script that the benchmark runs.
export default function filter({ headers }: { headers: Record<string, string> }): string | undefined {
  return headers['x-spam'] ? 'it says that it is spam' : undefined;
}
