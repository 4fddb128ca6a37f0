import { translateIssuers } from '../../controls/translate-issuers.js';
import { translateRules } from '../../controls/translate-rules.js';
import { Bytes, Closed } from '../../schema/basics.js';
import { reported } from '../../schema/changes.js';
import { AddedKeys, ControlKey, ControlRules, SavedRules, TranslatedRules } from '../../schema/controls.js';
import { TranslatedIssuers } from '../../schema/nocem.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';
import { bodyOf, bufferBodies } from '../bodies.js';
import { changing, intentOf, removal, sendRemoval } from '../changing.js';

const LONGEST_FILE = 4 * 2 ** 20;
const config = { documented: { consumes: ['text/plain'], body: Bytes } };

export const controlRuleRoutes: Routes<'controls' | 'changes'> = async (api, { controls, changes }) => {
  const { authority } = controls;

  api.get('/controls/rules', {
    config: { allow: ['read'] },
    schema: { summary: 'Who may change the group list', response: { 200: SavedRules } },
    handler: async () => authority.rules(),
  });

  api.put('/controls/rules', {
    schema: {
      summary: 'Save all the rules',
      body: ControlRules,
      ...changing(),
      response: { 200: Type.Object({ ...SavedRules.properties, ...reported }) },
    },
    handler: async (request) => {
      const { change } = await changes.make(intentOf(request), (one) => authority.planEdit(one, request.body));
      return { ...authority.rules(), change };
    },
  });

  api.get('/controls/keys', {
    config: { allow: ['read'] },
    schema: { summary: 'The public keys', response: { 200: Type.Object({ keys: Type.Array(ControlKey) }) } },
    handler: async () => ({ keys: authority.keys() }),
  });

  api.put('/controls/keys/:fingerprint', {
    schema: {
      summary: "Choose whether a key's weak signatures count as good",
      params: Type.Object({ fingerprint: Type.String() }),
      body: Closed({ trusted: Type.Boolean() }),
      querystring: changing().querystring,
      response: { 200: Type.Object({ ...ControlKey.properties, ...reported }) },
    },
    handler: async (request) => {
      const { result, change } = await changes.make(intentOf(request), (one) =>
        authority.planTrust(one, request.params.fingerprint, request.body.trusted),
      );
      return { ...result, change };
    },
  });

  api.delete('/controls/keys/:fingerprint', {
    schema: {
      summary: 'Remove a key',
      params: Type.Object({ fingerprint: Type.String() }),
      querystring: changing().querystring,
      response: removal,
    },
    handler: async (request, reply) => {
      const { fingerprint } = request.params;
      return sendRemoval(
        reply,
        await changes.make(intentOf(request), (one) => authority.planKeyRemoval(one, fingerprint)),
      );
    },
  });
};

export const controlFileRoutes: Routes<'controls' | 'changes'> = async (api, { controls, changes }) => {
  bufferBodies(api, LONGEST_FILE);

  api.post('/controls/rules/translate', {
    config,
    schema: {
      summary: "INN's control.ctl or C News's controlperm, as rules. Saves nothing",
      response: { 200: TranslatedRules },
    },
    handler: async (request) => translateRules(bodyOf(request)),
  });

  api.post('/controls/nocem/translate', {
    config,
    schema: { summary: "INN's nocem.ctl, as issuers. Saves nothing", response: { 200: TranslatedIssuers } },
    handler: async (request) => translateIssuers(bodyOf(request)),
  });

  api.post('/controls/keys', {
    config,
    schema: {
      summary: 'Add the public keys in a file: armoured, binary, or a keyring of GnuPG',
      querystring: changing().querystring,
      response: { 200: Type.Object({ ...AddedKeys.properties, ...reported }) },
    },
    handler: async (request) => {
      const { result, change } = await changes.make(intentOf(request), (one) =>
        controls.authority.planKeys(one, bodyOf(request)),
      );
      return { ...result, change };
    },
  });
};
