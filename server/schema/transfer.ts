import Type, { type Static } from 'typebox';
import { Closed, Count, Nullable, Time } from './basics.js';
import { ChangeReport } from './changes.js';
import { exportForms } from './names.js';
import { Diagnostic, PolicyFile } from './policy.js';
import { Timing } from './runs.js';

const counted = (description: string) => Type.Integer({ description });
const flag = (description: string) => Type.Optional(Type.Boolean({ description }));

export const ImportRequest = Closed({
  path: Type.Optional(
    Type.String({ description: 'A file or folder beneath the import root. Without it, the body is the file' }),
  ),
  name: Type.Optional(Type.String({ maxLength: 200, description: 'What to call an uploaded file' })),
  dryRun: flag('Count what would happen, and change nothing'),
  policyOnly: flag(
    'Of a control folder, take only the name, the policy files and the rules. Of anything else, nothing',
  ),
  after: Type.Optional(
    Type.String({
      maxLength: 100,
      description: 'For a dry run: go on as if the latest dry run, which gave this `rehearsal`, had been real',
    }),
  ),
  keepNumbers: flag('File each article where the old site had it'),
  keepArrival: flag("Age each article from its history line, else its file's time, else its date"),
});
export type ImportRequest = Static<typeof ImportRequest>;

export const ImportSums = Type.Object({
  files: counted('filesRead + links + filesSkipped + filesResumed; members of archives count too'),
  filesRead: Count,
  links: counted('Further names of a file, by hard or symbolic link'),
  filesSkipped: Count,
  filesResumed: counted('Done by an earlier try that was cut short'),
  bytes: Count,
  acceptedBytes: counted('Of the articles that were accepted'),
  junked: counted('Accepted, and filed in junk'),
  mended: counted('Accepted with missing headers supplied'),
  renumbered: counted('Accepted with a new number, though the old were asked for'),
  remembered: counted('IDs taken from a history file'),
  doomed: counted('Accepted, and due at the next expire'),
});
export type ImportSums = Static<typeof ImportSums>;

export const ImportReport = Type.Object({
  dryRun: Type.Boolean(),
  rehearsal: Type.Optional(Type.String({ description: 'Of a dry run, for the `after` of the next within a minute' })),
  ...ImportSums.properties,
  offered: counted('accepted + duplicate + rejected'),
  accepted: Count,
  duplicate: Count,
  rejected: Count,
  damaged: Count,
  reasons: Type.Record(Type.String(), Count),
  skipped: Type.Array(Type.Object({ file: Type.String(), id: Type.String(), cause: Type.String() }), {
    description: 'Each skipped file, rejected article and damaged place; the first 100,000',
  }),
  policy: Type.Array(
    Type.Object({ file: PolicyFile, errors: Type.Array(Diagnostic), warnings: Type.Array(Diagnostic) }),
    {
      description: 'From a control folder. A file with errors is not saved',
    },
  ),
  change: Type.Optional(ChangeReport),
  warnings: Type.Array(Type.String()),
  timing: Timing,
});
export type ImportReport = Static<typeof ImportReport>;

export const LastImport = Type.Object(
  {
    name: Type.String(),
    finished: Time,
    report: ImportReport,
    moreSkipped: counted('Left out of `skipped`, which here has the first 200'),
  },
  { description: 'The latest real import that ran to its end' },
);
export type LastImport = Static<typeof LastImport>;

export const ImportState = Type.Object({
  root: Type.String({ description: 'Empty if there is none' }),
  running: Nullable(Type.Object({ files: Count, filesRead: Count, offered: Count })),
  last: Nullable(LastImport),
});
export type ImportState = Static<typeof ImportState>;

export const ExportRequest = Type.Object({
  format: Type.Optional(Type.Enum([...exportForms])),
  groups: Type.Optional(Type.String({ description: 'Patterns as in sys' })),
  since: Type.Optional(
    Type.String({ description: "ISO 8601, against the article's own date; UTC unless it has a zone" }),
  ),
  until: Type.Optional(Type.String({ description: 'Likewise, and not included' })),
});
export type ExportRequest = Static<typeof ExportRequest>;
