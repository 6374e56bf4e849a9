import { mask } from '../../model/mask.ts';

const KEPT_LINES = 20;
const SHOWN_LENGTH = 2000;
const LOGGED_A_MINUTE = 5000;

/** All that an agent prints besides its messages: logged up to a rate, with the end kept to explain a crash. */
export class Stderr {
  private readonly last: string[] = [];
  private minute = { began: 0, lines: 0 };

  constructor(
    private readonly secrets: string[],
    private readonly log: (line: string) => void,
  ) {}

  get tail(): string {
    return this.last.map((line) => this.shown(line)).join('\n');
  }

  add(line: string): void {
    if (this.last.push(line) > KEPT_LINES) this.last.shift();
    if (Date.now() - this.minute.began > 60_000) this.minute = { began: Date.now(), lines: 0 };
    const count = ++this.minute.lines;
    if (count <= LOGGED_A_MINUTE) this.log(this.shown(line));
    else if (count === LOGGED_A_MINUTE + 1) this.log('(over 5,000 lines in a minute; the rest of them are left out)');
  }

  /** Masked before it is cut, or half of a secret would get through. */
  private shown(line: string): string {
    return mask(line, this.secrets).slice(0, SHOWN_LENGTH);
  }
}
