import type { Dialect } from './dialect.ts';

export const pi: Dialect = {
  product: { name: 'Pi', registryId: 'pi-acp', package: 'pi-acp', bin: 'pi-acp', args: [] },
  configPaths: ['.pi'],
  configSources: [{ path: '.pi/settings.json' }, { path: '.pi/extensions/' }],
  vertexEnv: ({ project, region }, credentials) => ({
    GOOGLE_APPLICATION_CREDENTIALS: credentials,
    GOOGLE_CLOUD_PROJECT: project,
    GOOGLE_CLOUD_LOCATION: region,
    CLOUD_ML_REGION: region,
  }),
};
