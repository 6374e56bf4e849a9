// All of the feature, loaded when it is first used.
export { History } from '../../chats/history.ts';
export { deletePast, exportPast, pastOf, renamePast } from './actions.ts';
export { showHistory } from './picker.ts';
