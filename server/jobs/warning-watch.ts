// Looks at the warnings every few seconds, if alerts have anywhere to go.
import { type OutlookParts, surveyOf } from '../upkeep/outlook.js';
import type { Job } from './polling.js';

const EVERY_MS = 3000;

export function watchWarnings(parts: OutlookParts): Job {
  let due = 0;
  return async () => {
    if (parts.alerts.channels.length === 0 || performance.now() < due) return;
    due = performance.now() + Math.min(EVERY_MS, parts.settings.alertDelaySeconds * 1000);
    parts.alerts.update(await surveyOf(parts));
  };
}
