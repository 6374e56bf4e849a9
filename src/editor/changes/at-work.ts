// The chats and scripts that may be changing files. The next window lists at once what a reload or a crash cut short,
// before later work can be mixed up with it. Jobs have a list of their own.
import type * as vscode from 'vscode';
import type { Session } from '../../agents/session/session.ts';
import type { SessionSetup } from '../../agents/session/setup.ts';
import type { Checkpoints } from '../../jobs/checkpoints/checkpoints.ts';

const KEY = 'changes.v1.atWork';

type Worker = Required<Pick<SessionSetup, 'id' | 'purpose' | 'agent' | 'cwd' | 'title'>>;

export class AtWork {
  /** Those of an earlier window. */
  readonly cutShort: Worker[];

  constructor(private readonly memory: vscode.Memento) {
    this.cutShort = this.all();
  }

  watch(session: Session): void {
    const { id, agent, setup } = session;
    let wasBusy = false;
    const update = (): void => {
      const isBusy = !session.closed && session.isWorking;
      if (isBusy === wasBusy) return;
      wasBusy = isBusy;
      this.store(id, isBusy ? { id, agent, title: session.title, purpose: setup.purpose, cwd: setup.cwd } : undefined);
    };
    session.on('state', update).on('backgroundEnded', update).on('closed', update);
  }

  async catchUp(checkpoints: Checkpoints): Promise<void> {
    for (const worker of this.cutShort.splice(0)) {
      if (await checkpoints.catchUp(worker)) this.store(worker.id, undefined);
      else this.cutShort.push(worker);
    }
  }

  private all(): Worker[] {
    return this.memory.get<Worker[]>(KEY, []);
  }

  private store(id: string, worker: Worker | undefined): void {
    void this.memory.update(KEY, [...this.all().filter((other) => other.id !== id), ...(worker ? [worker] : [])]);
  }
}
