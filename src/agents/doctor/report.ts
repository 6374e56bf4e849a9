// Doctor's findings, as Markdown that is fit to paste into a bug report.
import type { Failure, Remedy } from '../../model/failure.ts';

export interface Section {
  title: string;
  facts: [name: string, value: string][];
  problems: Pick<Failure, 'title' | 'advice' | 'detail' | 'remedies'>[];
}

const COMMANDS: Partial<Record<Remedy, string>> = {
  install: 'Parley: Install Agent',
  signIn: 'Parley: Sign In',
  setUpVertex: 'Parley: Set Up Vertex AI',
  cloudLogin: 'Parley: Log In to Google Cloud',
  openSettings: 'Preferences: Open User Settings (JSON)',
  trustWorkspace: 'Workspaces: Manage Workspace Trust',
  showLog: 'Parley: Show Log',
};

export function renderReport(sections: Section[], home: string): string {
  // The home folder's path usually holds the user's name. On Windows its case and its slashes vary.
  const spellings = home.replace(/[\\/]|([.*+?^${}()|[\]])/g, (_, sign?: string) => (sign ? `\\${sign}` : '[\\\\/]+'));
  const tidy = (text: string): string =>
    home.length > 1 ? text.replace(new RegExp(`${spellings}(?![\\w-])`, 'gi'), '~') : text;
  const inline = (text: string): string =>
    tidy(text)
      .replace(/\s+/g, ' ')
      .replace(/[\\`*<[|]|(?<![A-Za-z\d])_/g, '\\$&');

  const lines = ['# Parley Doctor', ''];
  const found = sections.flatMap(({ title, problems }) => problems.map((problem) => ({ where: title, problem })));
  const summary = [...Map.groupBy(found, ({ problem }) => problem.title)].map(([what, places]) => {
    const where = places.map((place) => place.where).join(', ');
    return what.startsWith(`${where} `) ? `- ${inline(what)}` : `- **${inline(where)}:** ${inline(what)}`;
  });
  lines.push(
    ...(summary.length > 0
      ? ['Needs attention (each fix is in its section):', '', ...summary]
      : ['No problems found.']),
  );
  for (const { title, facts, problems } of sections) {
    lines.push('', `## ${inline(title)}`);
    if (facts.length > 0) lines.push('', ...facts.map(([name, value]) => `- ${inline(name)}: ${inline(value)}`));
    for (const { title: problem, advice, detail, remedies } of problems) {
      const command = remedies.map((remedy) => COMMANDS[remedy]).find(Boolean);
      const fix = [advice && inline(advice), command && `Run *${command}*.`].filter(Boolean).join(' ');
      lines.push('', `**Problem:** ${inline(problem)}`);
      if (detail) lines.push('', tidy(detail).replace(/^/gm, '    '));
      if (fix) lines.push('', `**Fix:** ${fix}`);
    }
  }
  return `${lines.join('\n')}\n`;
}
