// The three results that a check of the set-up may have.
import type { Finding } from '../schema/doctor.js';

export function ok(subject: string, message: string): Finding {
  return { subject, result: 'ok', message, advice: '' };
}

export function warning(subject: string, message: string, advice: string): Finding {
  return { subject, result: 'warning', message, advice };
}

export function failed(subject: string, message: string, advice: string): Finding {
  return { subject, result: 'failed', message, advice };
}
