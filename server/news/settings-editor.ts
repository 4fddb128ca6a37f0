// Shows the settings, and changes those that may change while the site runs. A flag or a variable locks one.

import { Failure } from '../base/failure.js';
import { type Change, tagOf } from '../changes/change.js';
import { type Revertible, requireAsLeft } from '../changes/history.js';
import {
  changeable,
  definitions,
  flagOf,
  requireUsableCap,
  type SettingName,
  type Settings,
  settingNames,
  variableOf,
} from '../config/settings.js';
import type { Core } from '../core/core.js';
import type { Setting } from '../schema/accounts.js';
import type { RecordedPart } from '../state/change-records.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import type { Expiry, ExpirySettings } from './expiry.js';
import type { Policy } from './policy.js';

const COSTLY: (keyof ExpirySettings)[] = ['maxSpoolBytes', 'minFreeBytes', 'whenFull', 'holdDays', 'graceDays'];

/** As it would be typed. */
function shown(name: SettingName, value: unknown): string {
  const definition: { meaning: string; show?(value: unknown): string } = definitions[name];
  return (definition.show ?? String)(value);
}

export class SettingsEditor implements Revertible {
  constructor(
    private readonly settings: Settings,
    private readonly locked: Partial<Settings>,
    private readonly stored: KeyValueStore,
    private readonly core: Core,
    private readonly policy: Policy,
    private readonly expiry: Expiry,
  ) {}

  list(): Setting[] {
    return settingNames.filter((name) => name !== 'adminToken').map((name) => this.describe(name));
  }

  isLocked(name: SettingName): boolean {
    return name in this.locked;
  }

  /** Each setting has a tag of its own, so two people who change different ones do not conflict. */
  async planEdit(change: Change, texts: Record<string, string>): Promise<void> {
    for (const name of changeable.filter((one) => one in texts))
      change.requireBase(flagOf(name).slice(2), this.describe(name).tag);
    await this.plan(change, texts);
  }

  async plan(change: Change, texts: Record<string, string>): Promise<void> {
    const wanted: Partial<Settings> = Object.fromEntries(
      Object.entries(texts).map(([name, text]) => [name, this.parse(name, text)]),
    );
    const proposed = { ...this.settings, ...wanted };
    if (wanted.maxSpoolBytes !== undefined || wanted.whenFull === 'evict') requireUsableCap(proposed.maxSpoolBytes);
    if (wanted.site !== undefined) await this.policy.requireNoNeighbourNamed(wanted.site);
    if (COSTLY.some((name) => proposed[name] !== this.settings[name]))
      change.lose(await this.expiry.lossesFrom(proposed));
    for (const name of changeable.filter((one) => one in wanted)) {
      change.edit({
        subject: 'setting',
        name,
        before: shown(name, this.settings[name]),
        after: shown(name, wanted[name]),
        lines: (value) => [`${flagOf(name).slice(2)}: ${value}`],
        audit: `set ${name} to "${texts[name]}"`,
        write: () =>
          name === 'site'
            ? this.stored.set('siteName', proposed.site)
            : this.stored.set('chosen', { ...this.stored.get('chosen'), [name]: wanted[name] }),
      });
    }
    change.add({ apply: () => this.putInForce(wanted) });
  }

  /** The settings of one change are reverted together, since a cap and what happens at it belong together. */
  async revert(change: Change, part: RecordedPart<string>, all: RecordedPart<string>[]): Promise<void> {
    const parts = all.filter(({ subject }) => subject === 'setting');
    if (part !== parts[0]) return;
    const texts: Record<string, string> = {};
    for (const { name, before = '', after } of parts) {
      const now = this.describe(name as SettingName);
      requireAsLeft(now.flag.slice(2), now.value === after);
      texts[now.name] = before;
    }
    await this.plan(change, texts);
  }

  private async putInForce(wanted: Partial<Settings>): Promise<void> {
    Object.assign(this.settings, wanted);
    await this.core.configure(wanted);
    if (wanted.site !== undefined) await this.policy.reapplySys();
  }

  private describe(name: SettingName): Setting {
    const definition: { meaning: string; choices?: readonly string[] } = definitions[name];
    const value = shown(name, this.settings[name]);
    return {
      name,
      flag: flagOf(name),
      variable: variableOf(name),
      meaning: definition.meaning,
      value,
      tag: tagOf(name, value),
      choices: definition.choices && [...definition.choices],
      changeable: changeable.some((known) => known === name),
      locked: name in this.locked,
    };
  }

  private parse(given: string, text: string): unknown {
    const name = changeable.find((known) => known === given);
    if (!name)
      throw new Failure('BAD_REQUEST', `${given} cannot be changed here; these can: ${changeable.join(', ')}`, given);
    if (name in this.locked)
      throw new Failure('CONFLICT', `${name} is set by ${flagOf(name)} or ${variableOf(name)}; change it there`, name);
    try {
      return definitions[name].parse(text.trim());
    } catch (error) {
      throw new Failure(
        'BAD_REQUEST',
        `${flagOf(name).slice(2)} is ${JSON.stringify(text)}: ${(error as Error).message}`,
        name,
      );
    }
  }
}
