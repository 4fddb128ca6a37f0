/** Where the site says what it is doing. Fastify's logger is one. */
export interface Journal {
  info(facts: object, message: string): void;
  warn(facts: object, message: string): void;
}
