import { Problem } from '../problem.js';
import { openRoute, type Route } from '../route.js';

export const channelRoute: Route = openRoute({
  method: 'POST',
  path: '/v1/channels/{id}',
  summary: 'Pass an answer to the channel of this name, which checks its signature or secret itself',
  returns: 'text',
  anyOrigin: true,
  handle({ channels, id, context }) {
    const channel = channels.find(({ name }) => name === id);
    if (channel && 'receive' in channel && channel.receive) return channel.receive(context.req.raw);
    // A tap in ntfy's web app comes here once its channel has been renamed.
    const headers = { 'access-control-allow-origin': '*' };
    throw new Problem('not_found', 'No channel of that name takes answers here.', { headers });
  },
});
