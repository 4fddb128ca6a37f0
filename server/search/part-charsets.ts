// Gives the text parts of a MIME message the operator's charset, since the library has no option for a default.

export interface CharsetRule {
  charset: string;
  force?: boolean;
}

/** US-ASCII is MIME's default, and says nothing of other bytes. Nor does a label that only says "unknown". */
export function declaredIn(type: string): string | undefined {
  const label = /\bcharset\s*=\s*"?([\w.:-]{1,40})/i.exec(type)?.[1]?.toLowerCase();
  return label && /^(us-ascii|(x-)?unknown(-8bit)?)$/.test(label) ? undefined : label;
}

/** The line that begins each part. */
export function boundaryIn(type: string): string | undefined {
  const [, quoted, bare] = /\bboundary\s*=\s*(?:"([^"]+)"|([^\s;]+))/i.exec(type) ?? [];
  return (quoted ?? bare) && `--${quoted ?? bare}`;
}

const TYPE = /^(content-type:\s*([\w/.+-]*))(.*(?:\r?\n[ \t].*)*)/im;

/** It changes only headers. The message has a character for each byte. Of two parameters, the first counts. */
export function withCharset(message: string, { charset, force }: CharsetRule): string {
  /** By the line that begins a part: the type of a part that names none. */
  const defaults = new Map<string, string>();
  const out: string[] = [];
  let part: { headers: string; defaultType: string } | undefined = { headers: '', defaultType: 'text/plain' };
  for (const line of message.split(/(?<=\n)/)) {
    const defaultType = line.startsWith('--') ? defaults.get(line.trimEnd()) : undefined;
    if (defaultType) {
      out.push(part?.headers ?? '', line);
      part = { headers: '', defaultType };
    } else if (!part) {
      out.push(line);
    } else if (!/^\r?\n$/.test(line)) {
      part.headers += line;
    } else {
      const headers: string = TYPE.test(part.headers)
        ? part.headers
        : `${part.headers}Content-Type: ${part.defaultType}\n`;
      const [, , type = '', parameters = '']: string[] = TYPE.exec(headers) ?? [];
      const boundary = boundaryIn(parameters);
      if (boundary) defaults.set(boundary, /digest/i.test(type) ? 'message/rfc822' : 'text/plain');
      const isRuled = /^text\//i.test(type) && (force || !declaredIn(parameters));
      out.push(
        isRuled ? headers.replace(TYPE, (_, start) => `${start}; charset=${charset}${parameters}`) : headers,
        line,
      );
      part = /^message\/rfc822$/i.test(type) ? { headers: '', defaultType: 'text/plain' } : undefined;
    }
  }
  return out.join('') + (part?.headers ?? '');
}
