// A task's or an API call's session is not stored, so its window notes it. What a reload cuts short can then be undone.
import type * as vscode from 'vscode';
import type { Session } from '../../agents/session/session.ts';
import type { Checkpoints } from '../../jobs/checkpoints/checkpoints.ts';

const KEY = 'changes.v1.scripts';

interface Script {
  id: string;
  agent: string;
  cwd: string;
  title: string;
}

export class OpenScripts {
  /** Those of an earlier window. */
  readonly cutShort: Script[];

  constructor(private readonly memory: vscode.Memento) {
    this.cutShort = this.all();
  }

  note(session: Session): void {
    const { id, agent, title, setup } = session;
    if (this.all().some((script) => script.id === id)) return;
    void this.memory.update(KEY, [...this.all(), { id, agent, title, cwd: setup.cwd }]);
    session.once('closed', () => this.forget(id));
  }

  async catchUp(checkpoints: Checkpoints): Promise<void> {
    for (const script of this.cutShort.splice(0)) {
      if (await checkpoints.catchUpOn({ purpose: 'api', ...script })) this.forget(script.id);
      else this.cutShort.push(script);
    }
  }

  private all(): Script[] {
    return this.memory.get<Script[]>(KEY, []);
  }

  private forget(id: string): void {
    void this.memory.update(
      KEY,
      this.all().filter((script) => script.id !== id),
    );
  }
}
