// The API's fixed words. They stand apart from the schemas so that the command line starts without loading those.
export const policyFiles = ['sys', 'active', 'explist', 'newsgroups', 'moderators'] as const;
export const compressions = ['none', 'gzip', 'compress', 'gunbatch'] as const;
export const ranges = ['hour', 'day', 'week', 'month', 'year'] as const;
export const series = ['ingest', 'reject', 'batch', 'expire'] as const;
export const exportForms = ['batch', 'mbox', 'history', 'tree'] as const;
export const roles = ['admin', 'read', 'peer'] as const;
export const filterKinds = ['size', 'crossposts', 'binaries', 'path', 'header', 'flood', 'similar', 'rate'] as const;
export const ratesPer = ['from', 'account', 'host', 'site'] as const;
/** Those of each kind, beside its name, mode and groups. All are needed but `except`. */
export const filterFields = {
  size: ['limit'],
  crossposts: ['limit'],
  binaries: ['limit'],
  path: ['pattern'],
  header: ['header', 'pattern'],
  flood: ['limit', 'minutes'],
  similar: ['limit', 'minutes'],
  rate: ['per', 'limit', 'minutes', 'except'],
} as const;
export const filterModes = ['off', 'log', 'refuse'] as const;
export const controlVerbs = ['newgroup', 'rmgroup', 'checkgroups'] as const;
export const controlActions = ['apply', 'ask', 'ignore'] as const;
export const noticeStates = ['obeyed', 'waiting', 'ignored'] as const;
export const changeSubjects = [
  ...policyFiles,
  'setting',
  'neighbour',
  'user',
  'filters',
  'rules',
  'key',
  'nocem',
  'access',
  'migration',
] as const;
export const presets = ['relay', 'archive'] as const;
