import { FailureError } from '../../model/failure.ts';
import type { Dialect } from '../dialects/dialect.ts';
import { dialects } from '../dialects/index.ts';
import type { LauncherHost } from './host.ts';
import { resolveProfiles, type Profile } from './profile.ts';
import { findProgram } from './program.ts';

export interface VertexAgent {
  id: string;
  name: string;
  /** What to add to `parley.agents`. Absent if the agent is there already. */
  entry?: object;
}

/** The agents that are on Vertex AI, and those on this machine that could be. */
export async function vertexAgents(host: LauncherHost): Promise<VertexAgent[]> {
  const all = resolveProfiles(host.settings().agents, host.installed());
  const profiles = [...all.values()].filter((profile): profile is Profile => !(profile instanceof FailureError));

  async function agentsOf(dialect: Dialect): Promise<VertexAgent[]> {
    const { product } = dialect;
    if (!product || !dialect.vertexEnv) return [];
    const family = profiles.filter((profile) => profile.dialect === dialect);
    const onVertex = family.filter(({ vertex }) => vertex);
    if (onVertex.length > 0) return onVertex.map(({ id, name }) => ({ id, name }));

    const [base] = family;
    const configured = base && base.command !== product.bin;
    if (!configured && !(await findProgram(product.bin, host).catch(() => undefined))) return [];
    const id = `${product.name.toLowerCase()}-vertex`;
    const name = `${product.name} (Vertex AI)`;
    const program = base ? { extends: base.id } : { command: product.bin, args: product.args };
    return all.has(id) ? [] : [{ id, name, entry: { name, ...program, vertex: true } }];
  }

  return (await Promise.all(dialects.map(agentsOf))).flat();
}
