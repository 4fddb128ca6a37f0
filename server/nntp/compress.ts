// The command COMPRESS (RFC 8054).
import type { Settings } from '../config/settings.js';
import type { NntpConnection } from '../core/nntp-connection.js';
import { type Command, SYNTAX } from './responses.js';

/** Also the reply to STARTTLS and AUTHINFO, which must come first. */
export const COMPRESSED = '502 Compression is on already';

export function compressCommand(settings: Settings, connection: NntpConnection): Command {
  return ([algorithm = '', ...more]) => {
    if (more.length > 0 || !/^[A-Z\d_-]{1,20}$/.test(algorithm)) return SYNTAX;
    if (connection.compressed) return COMPRESSED;
    if (algorithm !== 'DEFLATE') return '503 The only algorithm here is DEFLATE';
    return async () => {
      await connection.write('206 Compression is on\r\n');
      await connection.startDeflate(settings.maxArticleBytes, settings.maxExpansionRatio);
    };
  };
}
