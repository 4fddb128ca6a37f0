// What a file of routes is.
import type { TypeBoxTypeProvider } from '@fastify/type-provider-typebox';
import type {
  FastifyBaseLogger,
  FastifyInstance,
  FastifySchema,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { Site } from '../site/site.js';
import type { SessionCookie } from './session-cookie.js';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Parts of the schema for the OpenAPI document alone, such as a body that is bytes and has no validator. */
    documented?: FastifySchema;
  }
}

export type Api = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  TypeBoxTypeProvider
>;

export type RouteParts = Omit<Site, 'close'> & { cookie: SessionCookie };

/** A plugin names the parts that it uses, and can reach no others. */
export type Routes<Uses extends keyof RouteParts> = (api: Api, parts: Pick<RouteParts, Uses>) => Promise<void>;
