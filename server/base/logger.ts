/** Where the site says what it is doing. Fastify's logger is one. */
export interface Logger {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  /** A command that opens the folder itself shows only these. */
  error(fields: object, message: string): void;
}
