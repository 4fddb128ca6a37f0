import { Time } from './basics.js';
import Type, { type Static } from './typebox.js';

export const ClockState = Type.Object({
  state: Type.Enum(['sound', 'ahead', 'behind', 'stopped', 'unset'], {
    description:
      'stopped: the site last ran over a day ago by this clock. After a leap, scheduled expire waits, and IDs are forgotten by the earlier time',
  }),
  now: Time,
  expected: Type.String({ format: 'date-time', description: 'The last believable time, moved on by the uptime' }),
  leapSeconds: Type.Number({ description: 'now, less expected' }),
  warning: Type.String({ description: 'Empty if it is sound' }),
});
export type ClockState = Static<typeof ClockState>;
