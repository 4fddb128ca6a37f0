// Says in plain words why a call into OpenSSL, zlib, SQLite or the network failed. Their own messages are dumps.
type LibraryError = NodeJS.ErrnoException & { errors?: Error[]; reason?: string; library?: string };

const causes: [code: RegExp, words: string][] = [
  [/^ECONNREFUSED$/, 'the connection was refused (ECONNREFUSED), so nothing may be listening on that port'],
  [/^(ECONNRESET|EPIPE)$/, 'the other side closed the connection'],
  [/^ENOTFOUND$/, 'there is no host of that name'],
  [/^EAI_/, 'its name could not be looked up just now'],
  [/^E(HOST|NET)UNREACH$/, 'there is no route to it from this machine'],
  [/^ETIMEDOUT$/, 'it does not answer'],
  [/^HPE_/, 'its answer is not HTTP; check the port, and the start of the URL'],
  [/SELF_SIGNED_CERT/, 'it has a self-signed certificate, which this site does not trust'],
  [/^UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)/, 'its certificate is signed by an authority that this site does not trust'],
  [/^ERR_TLS_CERT_ALTNAME_INVALID$/, 'its certificate is for another host name'],
  [/^(EPROTO|ERR_SSL_.*)$/, 'no TLS connection could be agreed; that port may not speak TLS'],
  [/^ERR_OSSL_PEM_|^ERR_OSSL_UNSUPPORTED$/, 'a certificate or a key is missing, or is not in PEM form'],
  [/^ERR_OSSL_X509_KEY_(VALUES|TYPE)_MISMATCH$/, 'the key does not belong to the certificate'],
  [/^ERR_OSSL_.*(DECRYPT|INTERRUPTED)/, 'the key is protected by a passphrase'],
  [/^Z_BUF_ERROR$/, 'the compressed data ends too soon'],
  [/^Z_/, 'the compressed data is damaged'],
  [/^(SQLITE_FULL|ENOSPC|EDQUOT)$/, 'the disk is full'],
  [/^SQLITE_IOERR/, 'the database, state.db, could not be read or written; the disk may be full or failing'],
  [/^SQLITE_BUSY/, 'another program is using the database, state.db'],
  [/^SQLITE_NOMEM$/, 'the server is out of memory'],
  [/^SQLITE_(CORRUPT|NOTADB)/, 'the database, state.db, is damaged; restore it from a backup'],
  [/^EMFILE$/, 'the server has too many open files; raise its limit (ulimit -n)'],
];

/** Any other error keeps its own message. */
export function causeOf(error: unknown): string {
  const { message, code, errors, reason, library } = error as LibraryError;
  // A connection that was tried at several addresses fails with no message of its own.
  if (!message && errors?.[0]) return causeOf(errors[0]);
  return (
    causes.find(([pattern]) => pattern.test(`${code}`))?.[1] ?? (library && reason ? reason : message || `${code}`)
  );
}
