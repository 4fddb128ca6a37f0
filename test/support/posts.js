// Articles with subjects, posters, dates and References of their own, for search and threads.
import { article, idOf } from './articles.js';

/** The UTF-8 of a text, with a character for each byte. */
export const bytesOf = (text) => Buffer.from(text).toString('latin1');

export const nameOf = ({ id }) => /^<(.*)@/.exec(id)[1];

/** `day` counts from 1 January 2020. */
export function post(name, { subject = name, from = 'a@test.example', day = 1, to = [], headers = '', ...rest } = {}) {
  const references = to.length > 0 ? `References: ${to.map(idOf).join('\n ')}\n` : '';
  return article(name, { ...rest, headers: references + headers })
    .replace('Subject: test', () => `Subject: ${subject}`)
    .replace('From: a@test.example', () => `From: ${from}`)
    .replace(/^Date: .*/m, `Date: ${new Date(Date.UTC(2020, 0, day)).toUTCString()}`);
}
