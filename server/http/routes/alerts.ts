// Alerts, the daily report and the doctor.

import { AlertState, AlertTest } from '../../schema/alerts.js';
import { Count } from '../../schema/basics.js';
import { DoctorReport } from '../../schema/doctor.js';
import { DailyReport } from '../../schema/report.js';
import Type from '../../schema/typebox.js';
import { GROUPS_KEPT } from '../../state/daily-counts.js';
import { type DoctorParts, examine } from '../../upkeep/doctor.js';
import { mailReport, type ReportMailParts } from '../../upkeep/report-mail.js';
import type { Routes } from '../api.js';

const day = Type.String({
  default: 'today',
  maxLength: 100,
  description: 'today, yesterday, or a date such as 2030-01-31',
});

export const alertRoutes: Routes<keyof DoctorParts | keyof ReportMailParts> = async (api, parts) => {
  api.get('/alerts', {
    config: { allow: ['read'] },
    schema: { summary: 'Where alerts go, and the latest of them', response: { 200: AlertState } },
    handler: async () => parts.alerts.state(),
  });

  api.post('/alerts/test', {
    schema: {
      summary: 'Send a test alert to the webhook and by mail, and say how each went',
      response: { 200: AlertTest },
    },
    handler: async (request) => {
      const test = await parts.alerts.test();
      request.audit('sent a test alert');
      return test;
    },
  });

  api.get('/report', {
    config: { allow: ['read'] },
    schema: {
      summary: 'What each neighbour sent and took in one day, refusals by cause, and the busiest groups',
      querystring: Type.Object({ day, groups: Type.Integer({ minimum: 1, maximum: GROUPS_KEPT, default: 20 }) }),
      response: { 200: DailyReport },
    },
    handler: ({ query }) => parts.reports.of(query.day, query.groups),
  });

  api.post('/report/mail', {
    schema: {
      summary: "Put a day's report in the outbox, for TIDINGS_ALERT_MAIL",
      querystring: Type.Object({ day }),
      response: { 200: Type.Object({ to: Type.String(), message: Count }) },
    },
    handler: async (request) => {
      const message = await mailReport(parts, request.query.day);
      request.audit(`mailed the report of ${request.query.day}`);
      return { to: parts.settings.alertMail, message };
    },
  });

  api.post('/doctor', {
    schema: {
      summary: "Check the site's set-up, and say what to do. It changes nothing",
      querystring: Type.Object({
        call: Type.Boolean({ default: true, description: 'Test each link to a neighbour too' }),
      }),
      response: { 200: DoctorReport },
    },
    handler: ({ query }) => examine(parts, query.call),
  });
};
