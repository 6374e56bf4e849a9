// Stands in for an extension host that is killed in mid-turn.
import { testLauncher } from '../../support/launcher.js';
import { testSessions } from '../../support/sessions.js';

const [profile, cwd] = process.argv.slice(2);
const launcher = testLauncher({ agents: { fake: JSON.parse(profile) }, home: cwd, storage: cwd });
await testSessions(launcher).open({ purpose: 'chat', agent: 'fake', cwd }).prompt('go');
