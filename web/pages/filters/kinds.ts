// Each kind of filter in words, with the values that a new one starts from.
import type { Filter } from '../../../server/schema/filters';
import { number, size } from '../../shell/format';

export type Value = 'limit' | 'minutes' | 'header' | 'pattern' | 'per' | 'except';

interface Input {
  label: string;
  fresh: string | number;
  hint?: string;
  optional?: boolean;
  choices?: Record<string, string>;
}

interface Kind {
  title: string;
  groups: string;
  fields: Partial<Record<Value, Input>>;
  describe(filter: Filter): string;
}

const OUTSIDE_BINARIES = 'all,!all.binaries,!all.all.binaries';

const senders: Record<NonNullable<Filter['per']>, string> = {
  from: 'From address',
  account: 'Posting account',
  host: 'Posting host',
  site: 'Injecting site',
};

export const kinds: Record<Filter['kind'], Kind> = {
  size: {
    title: 'Size',
    groups: OUTSIDE_BINARIES,
    fields: { limit: { label: 'Most bytes', fresh: 131_072 } },
    describe: ({ limit = 0 }) => `Larger than ${size(limit)}`,
  },
  crossposts: {
    title: 'Cross-posts',
    groups: 'all',
    fields: { limit: { label: 'Most groups', fresh: 10 } },
    describe: ({ limit = 0 }) => `In more than ${number(limit)} groups`,
  },
  binaries: {
    title: 'Binaries',
    groups: OUTSIDE_BINARIES,
    fields: { limit: { label: 'Most encoded bytes', fresh: 8192, hint: 'Leave room for signatures and keys.' } },
    describe: ({ limit = 0 }) => `Over ${size(limit)} of yEnc, uuencode or base64`,
  },
  path: {
    title: 'Path entries',
    groups: 'all',
    fields: {
      pattern: { label: 'Entries', fresh: '', hint: 'With commas between, such as spam.example, *.bulk.example.' },
    },
    describe: ({ pattern }) => `Path has ${pattern}`,
  },
  header: {
    title: 'A header',
    groups: 'all',
    fields: {
      header: { label: 'Header', fresh: 'Subject' },
      pattern: { label: 'Pattern', fresh: '', hint: 'The whole value must fit, in any case: *make money*' },
    },
    describe: ({ header, pattern }) => `${header} is like ${pattern}`,
  },
  flood: {
    title: 'Floods of one body',
    groups: 'all',
    fields: { limit: { label: 'Most copies', fresh: 5 }, minutes: { label: 'Within minutes', fresh: 60 } },
    describe: ({ limit = 0, minutes = 0 }) => `The same body over ${number(limit)} times in ${number(minutes)} minutes`,
  },
  similar: {
    title: 'Floods of similar bodies',
    groups: 'all',
    fields: {
      limit: { label: 'Most copies', fresh: 10, hint: 'Copies may differ in numbers, spacing or a few lines.' },
      minutes: { label: 'Within minutes', fresh: 60 },
    },
    describe: ({ limit = 0, minutes = 0 }) =>
      `Nearly the same body over ${number(limit)} times in ${number(minutes)} minutes`,
  },
  rate: {
    title: 'The rate of a poster or host',
    groups: 'all',
    fields: {
      per: { label: 'For each', fresh: 'from', choices: senders },
      limit: { label: 'Most articles', fresh: 100 },
      minutes: { label: 'Within minutes', fresh: 60 },
      except: {
        label: 'Except',
        fresh: '',
        optional: true,
        hint: 'With commas between, such as faq@*, *.example.org.',
      },
    },
    describe: ({ limit = 0, minutes = 0, per = 'from', except }) =>
      `${senders[per]}: over ${number(limit)} articles in ${number(minutes)} minutes${except ? `, except ${except}` : ''}`,
  },
};

export const modeNames: Record<Filter['mode'], string> = { off: 'Off', log: 'Log only', refuse: 'Refuse' };
