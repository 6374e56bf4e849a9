// One browser serves all three suites.
import { composerSuite } from './composer.suite.js';
import { readingSuite } from './reading.suite.js';
import { usePage } from './stand-in-host.js';
import { transcriptSuite } from './transcript.suite.js';

describe('the chat page', () => {
  usePage();
  describe('transcript', transcriptSuite);
  describe('reading', readingSuite);
  describe('composer', composerSuite);
});
