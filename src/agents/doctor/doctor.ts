// Examines the set-up. It makes no model request, asks nothing and changes nothing.
import { execa } from 'execa';
import type { ConsentHost } from '../config/consent.ts';
import { credentialsFile, inheritedEnv } from '../profiles/environment.ts';
import { credentialsState, GCLOUD_INSTALL, gcloudVersion } from '../profiles/gcloud.ts';
import type { LauncherHost } from '../profiles/host.ts';
import { createLauncher } from '../profiles/launcher.ts';
import { findProgram } from '../profiles/program.ts';
import type { Errand } from '../profiles/visit.ts';
import { examineAgent } from './agent.ts';
import { examineServers } from './mcp.ts';
import { renderReport, type Section } from './report.ts';

export interface Examination {
  /** Facts about the editor, which head the report. */
  editor: Section['facts'];
  signal: AbortSignal;
  progress: (subject: string) => void;
}

export async function doctor(errand: Errand, { editor, signal, progress }: Examination): Promise<string> {
  // No session is opened, so the repository's config can be checked as if allowed, with nothing stored.
  const awaiting = new Set<string>();
  const consent: ConsentHost = {
    allowed: (file) => errand.launcher.host.consent.allowed(file),
    allow: async () => {},
    ask: async ({ files }) => files.every(({ file }) => awaiting.add(file)),
  };
  const host = { ...errand.launcher.host, consent };
  const launcher = { ...createLauncher(host), host };

  const { startMs } = errand.sessions.host.timeouts();
  const inTime = (): AbortSignal => AbortSignal.any([signal, AbortSignal.timeout(startMs)]);
  const agents: Section[] = [];
  // One at a time, so that each handshake's time is its own.
  for (const agent of launcher.agents()) {
    progress(agent.name);
    agents.push(await examineAgent({ ...errand, launcher }, agent, inTime()));
    signal.throwIfAborted();
  }
  progress('Google Cloud, git and MCP servers');
  const others = await Promise.all([googleCloud(host, signal), git(host), examineServers(host, inTime())]);
  const facts: Section['facts'] = [
    ['Parley', errand.sessions.host.version],
    ...editor,
    ['System', `${process.platform} ${process.arch}, Node ${process.versions.node}`],
    ['Workspace', host.trusted() ? 'trusted' : 'not trusted'],
    ['Repository config that awaits your consent', [...awaiting].join(', ') || 'none'],
  ];
  return renderReport([{ title: 'Editor', facts, problems: [] }, ...agents, ...others], host.home);
}

async function googleCloud(host: LauncherHost, signal: AbortSignal): Promise<Section> {
  const { project, region, model } = host.settings().vertex;
  const version = await gcloudVersion(host, signal);
  const section: Section = { title: 'Google Cloud', facts: [['gcloud', version ?? 'not found']], problems: [] };
  section.facts.push(['Vertex AI', project ? `project ${project}, region ${region}, model ${model}` : 'not set up']);
  if (!project) return section;

  const state = await credentialsState(host, signal);
  section.facts.push(['Application Default Credentials', `${state} (${credentialsFile(host)})`]);
  if (state === 'missing' || state === 'expired') {
    const title =
      state === 'missing'
        ? 'There are no Application Default Credentials.'
        : 'gcloud cannot use the Application Default Credentials.';
    section.problems.push({
      title,
      advice: version ? undefined : `Install gcloud from ${GCLOUD_INSTALL}.`,
      remedies: ['cloudLogin'],
    });
  }
  return section;
}

async function git(host: LauncherHost): Promise<Section> {
  const program = await findProgram('git', host);
  const options = { cwd: host.home, env: inheritedEnv(host), extendEnv: false, reject: false, timeout: 30_000 };
  const result = program && (await execa(program.command, [...program.args, '--version'], options));
  if (program && result && !result.failed) {
    return {
      title: 'Git',
      facts: [
        ['Program', program.file],
        ['Version', result.stdout.replace('git version ', '')],
      ],
      problems: [],
    };
  }
  const advice = 'Review, undo and rescue need it. Install git, then restart the editor.';
  return {
    title: 'Git',
    facts: [],
    problems: [{ title: 'Git was not found, or does not run.', advice, detail: result?.stderr, remedies: [] }],
  };
}
