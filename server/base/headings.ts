// How a list of articles reads From and Subject, in the console and on the public pages alike.

/** The part of a From header that people know the poster by. */
export function nameIn(from: string): string {
  const name = /^([^<]+)<[^<>]*>$/.exec(from)?.[1] ?? /^\S+ ?\((.+)\)$/.exec(from)?.[1];
  return name?.trim().replace(/^"(.*)"$/, '$1') || from.replace(/^<(.*)>$/, '$1');
}

const topicOf = (subject: string): string => subject.replace(/^(\s*re(\^?\d+|\[\d+\])?:)*\s*/i, '').toLowerCase();

/** Old software cut subjects short, which is no change of topic. */
export function keepsTopic(subject: string, earlierSubject = ''): boolean {
  return topicOf(earlierSubject).startsWith(topicOf(subject));
}
