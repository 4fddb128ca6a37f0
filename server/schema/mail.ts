import { Count, Nullable, Time } from './basics.js';
import Type, { type Static } from './typebox.js';

export const Mail = Type.Object({
  number: Count,
  queued: Time,
  recipient: Type.String({ description: 'A mail address, or `peer:NAME` for a provider that gets it by POST' }),
  about: Type.String({ description: 'What the message is, in words' }),
  bytes: Count,
  state: Type.Enum(['waiting', 'failed', 'sent', 'discarded'], {
    description: '`sent` means that the relay has taken it. A `failed` one is kept until it is retried or discarded',
  }),
  tries: Count,
  lastTry: Nullable(Time),
  nextTry: Nullable(Time),
  reply: Type.String({ description: "The relay's latest answer, or why there was none" }),
});
export type Mail = Static<typeof Mail>;

export const OutboxState = Type.Object({
  waiting: Count,
  failed: Count,
  oldest: Nullable(Type.String({ format: 'date-time', description: 'When the oldest that waits was queued' })),
  warning: Type.String({ description: 'Empty unless mail has failed, or is held up' }),
});
export type OutboxState = Static<typeof OutboxState>;

export const OutboxPage = Type.Object({ ...OutboxState.properties, messages: Type.Array(Mail) });
export type OutboxPage = Static<typeof OutboxPage>;
