// NoCeM notices, in the form that INN's perl-nocem reads.
import { article, idOf } from './articles.js';

export const ISSUER = 'nocem@test.example';

export function noticeText(targets, { issuer = ISSUER, type = 'spam', action = 'hide', before = '' } = {}) {
  const headers = `Version: 0.93\nIssuer: ${issuer}\nType: ${type}\nAction: ${action}\nNotice-ID: n${targets[0]}\n`;
  const lines = targets.map((name) => `${idOf(name)}\tmisc.test\n\tmisc.other\n`);
  return `${before}@@BEGIN NCM HEADERS\n${headers}@@BEGIN NCM BODY\n${lines.join('')}@@END NCM BODY\n`;
}

export const notice = (name, body, groups = 'news.lists.filters') => article(name, { groups, body });
