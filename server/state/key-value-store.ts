// Single values that the site keeps, each as JSON under a name.
import { failureCodeOf } from '../base/failure.js';
import { type Database, durably } from './database.js';
import type { StoredValues } from './stored-values.js';

export class KeyValueStore {
  constructor(private readonly database: Database) {}

  get<Name extends keyof StoredValues>(name: Name): StoredValues[Name] | undefined {
    const value = this.database.prepare<[string], string>('SELECT value FROM facts WHERE name = ?').pluck().get(name);
    return value === undefined ? undefined : JSON.parse(value);
  }

  /** Writes nothing if the value is unchanged, so that a start needs no free space. */
  set<Name extends keyof StoredValues>(name: Name, value: StoredValues[Name]): void {
    const json = JSON.stringify(value);
    if (json === JSON.stringify(this.get(name))) return;
    durably(this.database, () => this.database.prepare('REPLACE INTO facts VALUES (?, ?)').run(name, json));
  }

  /** In one transaction with what `alongside` writes. */
  setWith<Name extends keyof StoredValues>(name: Name, value: StoredValues[Name], alongside: () => void): void {
    durably(this.database, () => {
      alongside();
      this.set(name, value);
    });
  }

  /** For a value that may lag. It is not synced, and a full disk does not stop the caller. */
  note(name: 'storeSequence' | 'trustedTime' | 'groupsCountedUpTo' | 'forecastFrom', value: number): void {
    try {
      if (value !== this.get(name)) this.database.prepare('REPLACE INTO facts VALUES (?, ?)').run(name, `${value}`);
    } catch (error) {
      if (failureCodeOf(error) !== 'TRY_LATER') throw error;
    }
  }
}
