// A report as SARIF 2.1.0, for code scanning and SARIF viewers.
import { describeFailure } from '../failure.ts';
import { attribution } from './outcome.ts';
import type { Finding, Report, Severity } from './report.ts';
import { SEVERITIES, SKIP_REASONS } from './report.ts';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
const LEVELS: Record<Severity, string> = { critical: 'error', high: 'error', medium: 'warning', low: 'note' };

export function toSarif(report: Report): string {
  const results = report.findings.filter(({ state }) => state === 'open' || state === 'dismissed').map(result);
  const notifications = [
    ...report.passes.flatMap(({ agent, failure }) =>
      failure ? [notice('error', `${agent}: ${describeFailure(failure)}`)] : [],
    ),
    ...report.notes.map((note) => notice('warning', note)),
    ...report.skipped.map(({ file, reason }) => notice('note', `Not reviewed: ${file} (${SKIP_REASONS[reason]})`)),
  ];
  const rules = SEVERITIES.map((severity) => ({
    id: severity,
    shortDescription: { text: `Review finding of ${severity} severity` },
    defaultConfiguration: { level: LEVELS[severity] },
  }));
  const run = {
    tool: { driver: { name: 'Parley', rules } },
    invocations: [{ executionSuccessful: report.status === 'complete', toolExecutionNotifications: notifications }],
    artifacts: report.reviewed.map((file) => ({ location: artifact(file), roles: ['analysisTarget'] })),
    columnKind: 'utf16CodeUnits',
    // An empty list would say that the code was analysed and is clean.
    results: results.length > 0 || report.reviewed.length > 0 ? results : undefined,
    properties: { title: report.title, verdict: report.verdict, agents: report.agents },
  };
  const log = { $schema: SCHEMA, version: '2.1.0', runs: [run] };
  return `${JSON.stringify(log, undefined, 2)}\n`;
}

/** In a message, a single brace starts a placeholder and `[text](target)` is a link. */
function message(text: string): object {
  return { text: text.trim().replace(/[{}]/g, '$&$&').replaceAll('](', ']\u200b(') };
}

function notice(level: string, text: string): object {
  return { level, message: message(text) };
}

function artifact(file: string): object {
  return { uri: file.toWellFormed().split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' };
}

function result(finding: Finding): object {
  const { location, suggestion } = finding;
  const artifactLocation = location && artifact(location.file);
  const region = location && { startLine: location.line, endLine: location.endLine };
  const replacements = [{ deletedRegion: region, insertedContent: { text: suggestion?.replace(/\r?\n$/, '') } }];
  const fix = { description: message('Apply the suggestion'), artifactChanges: [{ artifactLocation, replacements }] };
  return {
    ruleId: finding.severity,
    level: LEVELS[finding.severity],
    message: message(`${finding.title}\n\n${finding.body}`),
    locations: location ? [{ physicalLocation: { artifactLocation, region } }] : [],
    fixes: suggestion === undefined ? undefined : [fix],
    partialFingerprints: { 'parleyFinding/v1': finding.id },
    suppressions: finding.state === 'dismissed' ? [{ kind: 'external' }] : [],
    properties: { attribution: attribution(finding) },
  };
}
