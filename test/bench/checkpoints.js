// What a checkpoint costs on a large repository, beside `git status` on the same files.
import { Checkpoints } from '../../src/jobs/checkpoints/checkpoints.ts';
import { Sessions } from '../../src/agents/sessions.ts';
import { tempFolder } from '../support/folders.js';
import { largeRepository, median, timed } from './large-repository.js';

const ROUNDS = 11;

export async function measureCheckpoints() {
  const { dir, files, changed, ...repository } = await largeRepository();
  const sessions = new Sessions({ log: console });
  const checkpoints = new Checkpoints(tempFolder(), sessions);
  const session = sessions.open({ purpose: 'chat', agent: 'none', cwd: dir });
  const first = await timed(() => checkpoints.prepare(session));
  const rounds = [];
  for (let round = 1; round <= ROUNDS; round++) {
    repository.change(round);
    const status = await repository.timeStatus();
    const checkpoint = await timed(() =>
      checkpoints.beforeTurn(session, { at: 0, signal: new AbortController().signal }),
    );
    await checkpoints.afterTurn(session);
    rounds.push({ status, checkpoint });
  }
  if (session.thread.entries.length > 0) throw new Error(JSON.stringify(session.thread.entries[0]));
  const [status, checkpoint] = ['status', 'checkpoint'].map((key) => median(rounds.map((each) => each[key])));
  return {
    files,
    changed,
    firstMs: first,
    gitStatusMs: status,
    checkpointMs: checkpoint,
    ratio: checkpoint / status,
  };
}

if (process.argv[1] === import.meta.filename) console.table(await measureCheckpoints());
