import { Closed, Count, Matching, Nullable, Time } from './basics.js';
import { ChangeReport } from './changes.js';
import { exportForms } from './names.js';
import { Diagnostic, PolicyFile } from './policy.js';
import { Timing } from './runs.js';
import Type, { type Static } from './typebox.js';

const counted = (description: string) => Type.Integer({ description });
const flag = (description: string) => Type.Optional(Type.Boolean({ description }));

const GROUP = '[A-Za-z0-9+_-]+(\\.[A-Za-z0-9+_-]+)*';

export const ImportRequest = Closed({
  path: Type.Optional(
    Type.String({ description: 'A file or folder beneath the import root. Without it, the body is the file' }),
  ),
  name: Type.Optional(Type.String({ maxLength: 200, description: 'What to call an uploaded file' })),
  several: flag(
    'The body starts with one line of JSON, a list of `{path}` and `{name, bytes}`. The bytes of the latter follow, in order',
  ),
  group: Type.Optional(
    Matching(`^${GROUP}(,${GROUP})*$`, "a group's name, such as rec.gardens, or several with commas between", {
      maxLength: 500,
      description: 'The Newsgroups of each article that names none',
    }),
  ),
  sort: Type.Optional(Type.Enum(['date'], { description: 'Number the articles in the order of their dates' })),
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

export const ImportList = Type.Array(
  Type.Union([Closed({ path: Type.String() }), Closed({ name: Type.String({ maxLength: 200 }), bytes: Count })]),
  { minItems: 1 },
);
export type ImportList = Static<typeof ImportList>;

const findings = {
  found: counted('Articles and damaged places: accepted + duplicate + rejected + damaged + unfiled'),
  cut: counted('Of the damaged, articles whose end is missing'),
  mended: counted('Accepted with headers supplied or mended'),
  unsure: counted('Places where it was not certain where an article begins or ends'),
};

const outcomes = {
  accepted: Count,
  duplicate: Count,
  rejected: counted('The sum of `reasons`'),
  reasons: Type.Record(Type.String(), Count),
  damaged: Count,
  unfiled: counted('Found, but given no verdict before the import was stopped'),
};

const Place = Type.Object({ file: Type.String(), line: Type.Optional(Count), id: Type.String(), cause: Type.String() });

export const ImportSums = Type.Object({
  files: counted('filesRead + links + filesSkipped + filesResumed; members of archives count too'),
  filesRead: Count,
  links: counted('Further names of a file, by hard or symbolic link'),
  filesSkipped: Count,
  filesUnreadable: counted('Of the skipped, those that may hold news, such as a corrupt or encrypted one'),
  filesResumed: counted('Done by an earlier try that was cut short'),
  bytes: Count,
  acceptedBytes: counted('Of the articles that were accepted'),
  junked: counted('Accepted, and filed in junk'),
  ...findings,
  unquoted: counted('Accepted with one > taken off their >From lines'),
  renumbered: counted('Accepted with a new number, though the old were asked for'),
  historyLines: counted('Lines of history files that could be read'),
  remembered: counted('New IDs among those'),
  doomed: counted('Accepted, and due at the next expire'),
});
export type ImportSums = Static<typeof ImportSums>;

export const ImportReport = Type.Object({
  dryRun: Type.Boolean(),
  rehearsal: Type.Optional(Type.String({ description: 'Of a dry run, for the `after` of the next within a minute' })),
  stopped: Type.Optional(Type.String({ description: 'Only in a kept account: why the import did not run to its end' })),
  ...ImportSums.properties,
  offered: counted('accepted + duplicate + rejected'),
  ...outcomes,
  mends: Type.Record(Type.String(), Count, { description: 'How many accepted articles had each kind of mend' }),
  byFile: Type.Array(Type.Object({ file: Type.String(), ...findings, ...outcomes }), {
    description: 'They add up to the totals. A last one without a name sums the files that are not listed',
  }),
  skipped: Type.Array(Place, {
    description: 'Each skipped file, rejected article and damaged place; the first 100,000',
  }),
  doubts: Type.Array(Place, { description: 'Each place where it was unsure, and what it did; the first 100,000' }),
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

const aboutImport = { id: Count, name: Type.String(), by: Type.String(), finished: Time };

export const ImportAccount = Type.Object({
  ...aboutImport,
  report: ImportReport,
  moreSkipped: counted('Left out of `skipped`, which here has the first 1,000'),
});
export type ImportAccount = Static<typeof ImportAccount>;

export const ImportSummary = Type.Object({
  ...aboutImport,
  stopped: Type.Optional(Type.String()),
  found: Count,
  accepted: Count,
  duplicate: Count,
  rejected: Count,
  damaged: Count,
  unsure: Count,
  filesSkipped: Count,
});
export type ImportSummary = Static<typeof ImportSummary>;

export const ImportState = Type.Object({
  root: Type.String({ description: 'Empty if there is none' }),
  running: Nullable(Type.Object({ files: Count, filesRead: Count, found: Count, offered: Count })),
  last: Type.Union([ImportAccount, Type.Null()], { description: 'The latest real import that ran to its end' }),
});
export type ImportState = Static<typeof ImportState>;

export const ExportRequest = Type.Object({
  format: Type.Optional(Type.Enum([...exportForms])),
  groups: Type.Optional(Type.String({ description: 'Patterns as in sys' })),
  since: Type.Optional(
    Type.String({ description: "ISO 8601, against the article's own date; UTC unless it has a zone" }),
  ),
  until: Type.Optional(Type.String({ description: 'Likewise, and not included' })),
  onlyHere: Type.Optional(
    Type.Boolean({ description: 'On a site that has been replaced: only the articles that did not reach the bucket' }),
  ),
});
export type ExportRequest = Static<typeof ExportRequest>;
