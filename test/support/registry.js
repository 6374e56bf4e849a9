// An ACP registry, its downloads and an npm registry, all on one loopback port.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import which from 'which';
import { platformKey } from '../../src/agents/install/registry.ts';
import { tarGz } from './archives.js';
import { root } from './folders.js';
import { bareEnv } from './scripted-model/offline.js';

/** A program that is the script at `file`. */
export const programFor = (file) => `#!/usr/bin/env node\nimport(${JSON.stringify(pathToFileURL(file))});\n`;

/** A PATH with Node, git and `tools`, and without the project's own copies of the agents. */
export function pathWithoutAgents(...tools) {
  const folders = bareEnv('').PATH.split(path.delimiter);
  const own = path.join(root, 'node_modules', '.bin');
  return [...folders.filter((folder) => folder !== own), ...tools.map((tool) => path.dirname(which.sync(tool)))].join(
    path.delimiter,
  );
}

export async function agentRegistry() {
  const routes = new Map();
  const requests = [];
  const agents = new Map();
  const packages = new Map();
  const server = http.createServer((request, response) => {
    const name = decodeURIComponent(request.url);
    requests.push(name);
    const route = routes.get(name);
    if (typeof route === 'function') route(response);
    else response.writeHead(route ? 200 : 404, { 'content-length': Buffer.byteLength(route ?? '') }).end(route);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;

  /** `body` is bytes, or a function of the response. Returns the address. */
  function serve(name, body) {
    routes.set(name, body);
    return origin + name;
  }

  function list(id, version, distribution, more) {
    agents.set(id, { id, name: id, version, description: `The ${id} agent`, distribution, ...more });
  }

  return {
    origin,
    requests,
    serve,
    list,
    url: serve('/registry.json', (response) =>
      response.end(JSON.stringify({ version: '1.0.0', agents: [...agents.values()] })),
    ),
    /** Lists a download for this machine, with its checksum unless `target` has another. */
    listBinary(id, version, body, target, more) {
      const sha256 = typeof body === 'function' ? undefined : createHash('sha256').update(body).digest('hex');
      const archive = serve(`/${id}/${version}`, body);
      list(id, version, { binary: { [platformKey()]: { archive, cmd: './agent', sha256, ...target } } }, more);
    },
    publish(name, version, files, fields) {
      const manifest = { name, version, ...fields };
      const all = Object.entries({ ...files, 'package.json': JSON.stringify(manifest) });
      const bytes = tarGz(Object.fromEntries(all.map(([file, text]) => [`package/${file}`, text])));
      const dist = {
        tarball: serve(`/${name}/-/${version}.tgz`, bytes),
        shasum: createHash('sha1').update(bytes).digest('hex'),
      };
      packages.set(name, { ...packages.get(name), [version]: { ...manifest, dist } });
      serve(`/${name}`, JSON.stringify({ name, 'dist-tags': { latest: version }, versions: packages.get(name) }));
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
