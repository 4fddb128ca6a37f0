// Imports through the API, with every report checked to add up.
import assert from 'node:assert/strict';

const sum = (numbers) => numbers.reduce((total, one) => total + one, 0);

export function assertAddsUp(report) {
  assert.equal(report.files, report.filesRead + report.links + report.filesSkipped + report.filesResumed);
  for (const one of [report, ...report.byFile])
    assert.equal(one.found, one.accepted + one.duplicate + sum(Object.values(one.reasons)) + one.damaged + one.unfiled);
  for (const name of ['found', 'accepted', 'duplicate', 'rejected', 'damaged', 'cut', 'mended', 'unsure'])
    assert.equal(sum(report.byFile.map((one) => one[name])), report[name], name);
  return report;
}

export async function importBytes(server, bytes, query = {}) {
  const route = `/imports?${new URLSearchParams({ name: 'file', ...query })}`;
  return assertAddsUp((await server.ok('POST', route, Buffer.from(bytes, 'latin1'))).json);
}

export const mboxOf = (articles) => articles.map((text) => `From -1234567890123\n${text}\n`).join('');
