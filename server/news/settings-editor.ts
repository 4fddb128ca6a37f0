// Shows the settings, and changes those that may change while the site runs. A flag or a variable locks one.

import { Failure } from '../base/failure.js';
import {
  changeable,
  definitions,
  flagOf,
  type SettingName,
  type Settings,
  settingNames,
  variableOf,
} from '../config/settings.js';
import type { Core } from '../core/core.js';
import type { Setting } from '../schema/accounts.js';
import type { KeyValueStore } from '../state/key-value-store.js';
import type { Policy } from './policy.js';

export class SettingsEditor {
  constructor(
    private readonly settings: Settings,
    private readonly locked: Partial<Settings>,
    private readonly stored: KeyValueStore,
    private readonly core: Core,
    private readonly policy: Policy,
  ) {}

  list(): Setting[] {
    return settingNames.filter((name) => name !== 'adminToken').map((name) => this.describe(name));
  }

  /** All are changed, or none. */
  async change(texts: Record<string, string>): Promise<void> {
    const changes: Partial<Settings> = Object.fromEntries(
      Object.entries(texts).map(([name, text]) => [name, this.parse(name, text)]),
    );
    const { site, ...rest } = changes;
    if (site !== undefined) await this.policy.requireNoNeighbourNamed(site);
    this.stored.set('chosen', { ...this.stored.get('chosen'), ...rest });
    if (site !== undefined) this.stored.set('siteName', site);
    Object.assign(this.settings, changes);
    await this.core.configure(changes);
    if (site !== undefined) await this.policy.reapplySys();
  }

  private describe(name: SettingName): Setting {
    const definition: { meaning: string; choices?: readonly string[]; show?(value: unknown): string } =
      definitions[name];
    return {
      name,
      flag: flagOf(name),
      variable: variableOf(name),
      meaning: definition.meaning,
      value: (definition.show ?? String)(this.settings[name]),
      choices: definition.choices && [...definition.choices],
      changeable: changeable.some((known) => known === name),
      locked: name in this.locked,
    };
  }

  private parse(given: string, text: string): unknown {
    const name = changeable.find((known) => known === given);
    if (!name) throw new Failure('BAD_REQUEST', `${given} cannot be changed here; these can: ${changeable.join(', ')}`);
    if (name in this.locked)
      throw new Failure('CONFLICT', `${name} is set by ${flagOf(name)} or ${variableOf(name)}; change it there`);
    try {
      return definitions[name].parse(text.trim());
    } catch (error) {
      throw new Failure(
        'BAD_REQUEST',
        `${flagOf(name).slice(2)} is ${JSON.stringify(text)}: ${(error as Error).message}`,
      );
    }
  }
}
