import { Benchmark, Experiment, Probe, TrialResults } from '../../schema/trials.js';
import Type from '../../schema/typebox.js';
import type { Routes } from '../api.js';

export const trialRoutes: Routes<'trials'> = async (api, { trials }) => {
  api.get('/trials', {
    config: { allow: ['read'] },
    schema: {
      summary: 'The latest experiment, probe and benchmark, and the trial under way',
      response: { 200: TrialResults },
    },
    handler: async () => trials.results(),
  });

  api.post('/trials/experiment', {
    schema: {
      summary: "Run the paper's experiment in a scratch folder on this volume",
      body: Type.Object({ repeats: Type.Integer({ minimum: 1, maximum: 25, default: 5 }) }),
      response: { 200: Experiment },
    },
    handler: (request) => trials.experiment(request.body.repeats, request.caller.label),
  });

  api.post('/trials/probe', {
    schema: { summary: 'Measure names, syncs and reads on this volume', response: { 200: Probe } },
    handler: () => trials.probe(),
  });

  api.put('/trials/benchmark', {
    schema: {
      summary: 'Keep the results of npm run bench, to show beside the others',
      body: Benchmark,
      response: { 200: Benchmark },
    },
    handler: async (request) => {
      trials.keepBenchmark(request.body);
      return request.body;
    },
  });
};
