import { Count, Nullable, Time } from './basics.js';
import Type, { type Static } from './typebox.js';

export const Alert = Type.Object({
  id: Type.String({ description: 'The same in every try to deliver this alert' }),
  event: Type.Enum(['begin', 'worsen', 'end', 'test']),
  site: Type.String(),
  time: Time,
  since: Time,
  key: Type.String({ description: "The same in a warning's begin and its end" }),
  about: Type.String(),
  grave: Type.Boolean(),
  message: Type.String(),
  advice: Type.String(),
  text: Type.String({ description: 'All of it in one line' }),
});
export type Alert = Static<typeof Alert>;

const Channel = Type.Enum(['webhook', 'mail']);
const to = Type.String({ description: "An address, or a URL's origin" });

export const AlertState = Type.Object({
  channels: Type.Array(
    Type.Object({
      name: Channel,
      to,
      waiting: Type.Integer({ description: 'Alerts that the webhook or the outbox has yet to take' }),
      error: Nullable(Type.String({ description: 'Why the last try failed' })),
    }),
  ),
  recent: Type.Array(Alert, { description: 'The latest, newest first' }),
  open: Count,
});
export type AlertState = Static<typeof AlertState>;

export const AlertTest = Type.Object({
  results: Type.Array(Type.Object({ name: Channel, to, ok: Type.Boolean(), detail: Type.String() })),
});
export type AlertTest = Static<typeof AlertTest>;
