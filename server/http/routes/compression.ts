import { CompactReport, CompressionState } from '../../schema/compression.js';
import type { Routes } from '../api.js';

export const compressionRoutes: Routes<'compression'> = async (api, { compression }) => {
  api.get('/compact', {
    config: { allow: ['read'] },
    schema: { summary: 'What compression has saved, and the run under way', response: { 200: CompressionState } },
    handler: () => compression.state(),
  });

  api.post('/compact', {
    schema: {
      summary: 'Compress all that is stored now, and answer when that is done',
      description: 'The site goes on working. No article changes, and a repeat compresses only what is new.',
      response: { 200: CompactReport },
    },
    handler: async (request) => {
      const report = await compression.compact();
      if (report.compressed > 0) request.audit(`compressed the log, which shrank by ${report.freedBytes} bytes`);
      return report;
    },
  });
};
