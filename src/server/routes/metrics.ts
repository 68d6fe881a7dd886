import { CONTENT_TYPE } from '../metrics/exposition.js';
import { type Route, route } from '../route.js';

export const metricsRoute: Route = route({
  method: 'GET',
  path: '/metrics',
  summary: 'Metrics, for Prometheus',
  returns: 'text',
  roles: ['auditor', 'admin'],
  handle: async ({ metrics, actor }) =>
    new Response(await metrics.scrape(actor), { headers: { 'content-type': CONTENT_TYPE } }),
});
