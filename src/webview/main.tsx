import '@vscode/codicons/dist/codicon.css';
import '../../media/chat.css';
import { render } from 'preact';
import { App } from './app.tsx';
import { reportFocus, reportReading } from './focus.ts';
import { requestSnapshot } from './replica.ts';
import { fillSelection } from './scroll/gaps.ts';

render(<App />, document.getElementById('app') as HTMLElement);
document.addEventListener('copy', fillSelection);
requestSnapshot();
reportFocus();
reportReading();
