import Type from 'typebox';
import { translateRules } from '../../controls/translate-rules.js';
import { Bytes } from '../../schema/basics.js';
import { AddedKeys, ControlKey, ControlRules, TranslatedRules } from '../../schema/controls.js';
import type { Routes } from '../api.js';
import { bodyOf, bufferBodies } from '../bodies.js';

const LONGEST_FILE = 4 * 2 ** 20;
const config = { documented: { consumes: ['text/plain'], body: Bytes } };

export const controlRuleRoutes: Routes<'controls'> = async (api, { controls }) => {
  const { authority } = controls;

  api.get('/controls/rules', {
    config: { allow: ['read'] },
    schema: { summary: 'Who may change the group list', response: { 200: ControlRules } },
    handler: async () => authority.rules(),
  });

  api.put('/controls/rules', {
    schema: { summary: 'Save all the rules', body: ControlRules, response: { 200: ControlRules } },
    handler: async (request) => {
      authority.saveRules(request.body);
      request.audit(`saved ${request.body.rules.length} control rules`);
      return authority.rules();
    },
  });

  api.get('/controls/keys', {
    config: { allow: ['read'] },
    schema: { summary: 'The public keys', response: { 200: Type.Object({ keys: Type.Array(ControlKey) }) } },
    handler: async () => ({ keys: authority.keys() }),
  });

  api.delete('/controls/keys/:fingerprint', {
    schema: {
      summary: 'Remove a key',
      params: Type.Object({ fingerprint: Type.String() }),
      response: { 204: Type.Null({ description: 'Done' }) },
    },
    handler: async (request, reply) => {
      authority.removeKey(request.params.fingerprint);
      request.audit(`removed the key ${request.params.fingerprint}`);
      return reply.code(204).send(null);
    },
  });
};

export const controlFileRoutes: Routes<'controls'> = async (api, { controls }) => {
  bufferBodies(api, LONGEST_FILE);

  api.post('/controls/rules/translate', {
    config,
    schema: {
      summary: "INN's control.ctl or C News's controlperm, as rules. Saves nothing",
      response: { 200: TranslatedRules },
    },
    handler: async (request) => translateRules(bodyOf(request)),
  });

  api.post('/controls/keys', {
    config,
    schema: { summary: 'Add the armoured public keys in a text', response: { 200: AddedKeys } },
    handler: async (request) => {
      const added = await controls.authority.addKeys(bodyOf(request));
      request.audit(`added the keys ${added.keys.map((key) => key.fingerprint).join(', ')}`);
      return added;
    },
  });
};
