import Type, { type Static } from './typebox.js';

export const Finding = Type.Object({
  subject: Type.String(),
  result: Type.Enum(['ok', 'warning', 'failed']),
  message: Type.String(),
  advice: Type.String({ description: 'What to do. Empty if all is well' }),
});
export type Finding = Static<typeof Finding>;

export const DoctorReport = Type.Object({
  ok: Type.Boolean({ description: 'Nothing has `failed`' }),
  findings: Type.Array(Finding, { description: 'The worst first' }),
});
export type DoctorReport = Static<typeof DoctorReport>;
