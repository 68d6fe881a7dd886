import { postgresPrograms, startPostgres } from './postgres-server.js';

/** One throw-away Postgres for the whole run. Each test takes a schema of its own. */
export default async function setup(project) {
  const programs = postgresPrograms();
  const server = programs ? await startPostgres(programs) : undefined;
  project.provide('postgres', server?.url);
  return () => server?.stop();
}
