import type { Dialect } from './dialect.ts';

export const opencode: Dialect = {
  product: { name: 'OpenCode', registryId: 'opencode', package: 'opencode-ai', bin: 'opencode', args: ['acp'] },
  configPaths: ['.opencode', 'opencode.json', 'opencode.jsonc'],
  configSources: [
    { path: 'opencode.json' },
    { path: 'opencode.jsonc' },
    { path: '.opencode/opencode.json' },
    { path: '.opencode/opencode.jsonc' },
    { path: '.opencode/plugin/' },
    { path: '.opencode/plugins/' },
    { path: '.opencode/tool/' },
    { path: '.opencode/tools/' },
  ],
  vertexEnv: ({ project, region }, credentials) => ({
    GOOGLE_APPLICATION_CREDENTIALS: credentials,
    GOOGLE_CLOUD_PROJECT: project,
    VERTEX_LOCATION: region,
  }),
};
