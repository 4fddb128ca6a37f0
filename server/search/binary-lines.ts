// Finds encoded files in a body, so that they are neither indexed nor quoted.

const MAY_HAVE_BINARY = /^(?:=ybegin |begin(?:-base64)? [0-7]{3}|M[ -`]{60}|[A-Za-z0-9+/]{60})/m;

// A row of one character, as people draw them, is neither.
const isVaried = (line: string): boolean => !line.startsWith(line.charAt(0).repeat(60));
const isFullUuencoded = (line = ''): boolean => /^M[ -`]{60}.{0,2}\r?$/.test(line) && isVaried(line);
const isFullBase64 = (line = ''): boolean => /^[A-Za-z0-9+/]{60,}={0,2}\r?$/.test(line) && isVaried(line);

/** Its first character says how long it is. */
function isUuencoded(line: string): boolean {
  const length = 1 + 4 * Math.ceil(((line.charCodeAt(0) - 32) & 63) / 3);
  return /^[ -`]+\r?$/.test(line) && line.length >= length && line.length <= length + 3;
}

/** The lines that name a file stay. One line alone that looks encoded may be a checksum or a shout, and stays too. */
export function withoutBinaries(body: string): string {
  if (!MAY_HAVE_BINARY.test(body)) return body;
  let within: 'yenc' | 'uuencode' | 'base64' | undefined;
  const isText = (line: string, place: number, lines: string[]): boolean => {
    if (within === 'yenc') {
      if (line.startsWith('=yend')) within = undefined;
      return false;
    }
    if (within === 'uuencode' && (isFullUuencoded(line) || isUuencoded(line))) return false;
    if (within === 'base64' && isFullBase64(line)) return false;
    const endsBase64 = within === 'base64' && /^(?:[A-Za-z0-9+/=]{4})+\r?$/.test(line);
    within = undefined;
    if (endsBase64) return false;
    if (isFullUuencoded(line) && isFullUuencoded(lines[place + 1])) within = 'uuencode';
    else if (isFullBase64(line) && isFullBase64(lines[place + 1])) within = 'base64';
    if (within) return false;
    if (/^=ybegin .*\bsize=/.test(line)) within = 'yenc';
    else if (/^begin [0-7]{3}/.test(line)) within = 'uuencode';
    else if (line.startsWith('begin-base64 ')) within = 'base64';
    return true;
  };
  return body.split('\n').filter(isText).join('\n');
}
